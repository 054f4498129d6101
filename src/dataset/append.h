// Appending the steps of some sources to datasets.
#pragma once

#include <set>

#include "dataset/block_copy.h"
#include "dataset/dataset.h"

namespace zarr::core {

struct AppendRules {
  bool skips_present = false;  // steps that are there are left out, and not refused
  // A copy leaves no variable of its source behind, and takes more care not to add the same steps twice.
  bool is_copy = false;
  BlockLimits limits = {};
};

// Invariant: until the datasets commit, no reader sees a change.
class Append {
 public:
  // Checks all but the values along the growing dimensions, and changes nothing. Each dataset has a growing
  // dimension of its own, and `target` holds their variables. The arguments must outlive this object.
  Append(std::span<Dataset* const> datasets, VariableSet& target, std::span<VariableSet> sources,
         const AppendRules& rules);

  // Checks that the values can be stored exactly: all, or those that are quickly read.
  void rehearse(bool all) const;
  int64_t bytes() const;
  std::vector<std::string> describe() const;

  // Begins the steps and writes them. After a failure none are open.
  void write(Meter& meter);
  // Erases the attributes that the new steps outdate.
  void drop_stale_ranges();
  // Takes back what was written, erased or committed. If `has_rival`, another writer's steps may lie where
  // ours were not committed, so those stay.
  void undo(bool has_rival);

 private:
  struct Piece {
    std::vector<VariablePart> variables;  // as those of its series
    int64_t steps = 0;
    std::vector<Label> labels = {};
  };
  // A dataset's variables along its growing dimension, and what is added to them.
  struct Series {
    Dataset* dataset;
    std::string dimension;
    int64_t steps;
    std::vector<VariablePart> variables = {};
    std::vector<size_t> axes = {};
    std::vector<Piece> pieces = {};
    int64_t added = 0;
    int64_t skipped = 0;
    bool was_begun = false;
  };

  Piece take_piece(const Series& series, VariableSet& source) const;
  std::string difference_from_fixed(const VariablePart& ours, const VariablePart& theirs) const;
  void require_same_surroundings(VariableSet& source) const;
  void choose_steps(Series& series) const;
  std::optional<size_t> labelling_variable(const Series& series) const;
  bool are_stored_from(const Series& series, int64_t first) const;
  void skip_steps(Series& series, Piece& piece, int64_t count) const;
  BlockCopy copy_of(const Series& series, size_t variable, const Piece& piece, int64_t first) const;
  void write_series(Series& series, Meter& meter) const;
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const;

  VariableSet& target_;
  AppendRules rules_;
  std::vector<Series> series_;
  std::set<std::string> stepped_;  // the paths of their variables
  std::vector<std::pair<std::shared_ptr<Variable>, Json>> dropped_;
};

}  // namespace zarr::core
