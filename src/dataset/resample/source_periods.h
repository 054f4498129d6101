// Shares the steps of a stored time axis among periods.
#pragma once

#include "cf/cell_methods.h"
#include "cf/frequency.h"
#include "dataset/variable_set.h"

namespace zarr::core {

struct SourcePeriod {
  int64_t first;  // step
  int64_t count;
  Period span;  // what its steps stand for
  Instant label;
  bool is_short;    // Its steps begin late or end early.
  double coverage;  // of the span; less than 1 where steps are missing within it
};

struct SourcePeriods {
  // `bounds` may be null. Throws Kind::corrupt, naming the time, unless the steps follow each other.
  static SourcePeriods find(const VariablePart& times, const VariablePart* bounds, const Frequency& every,
                            CellMethod method);

  std::vector<SourcePeriod> periods;  // without those that have no step
  std::vector<double> weights;        // of the steps
  bool are_steps_days = false;
};

}  // namespace zarr::core
