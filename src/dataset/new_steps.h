// Which steps of some sources may follow those of a dataset, by their labels.
#pragma once

#include <set>

#include "dataset/labels.h"
#include "dataset/variable_set.h"

namespace zarr::core {

// The values of a 1-D variable, as the encoding `to` stores them.
std::vector<Label> read_stored_labels(const VariablePart& variable, const Encoding& to);

class StepSequence {
 public:
  // `coordinate` has the steps that are there.
  explicit StepSequence(const VariablePart& coordinate);

  // Whether each step must lie after the last.
  bool rises() const { return rises_; }
  // What orders and tells apart these stored labels.
  Label key_of(const Label& stored) const;
  // Adds the steps of a source, and returns how many at its start are left out since they are there. Throws
  // Kind::invalid_argument for a step that may not follow.
  int64_t add(const std::vector<Label>& stored, bool skips_present);

 private:
  std::string describe(const Label& stored) const;

  Encoding encoding_;
  std::set<Label> keys_;
  std::optional<Label> last_;
  bool rises_;
};

}  // namespace zarr::core
