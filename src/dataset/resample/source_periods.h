// Shares the steps of a stored time axis among periods.
#pragma once

#include "cf/cell_methods.h"
#include "cf/frequency.h"
#include "dataset/variable_set.h"

namespace zarr::core {

// The variable in which a result tells that steps were missing within its periods.
constexpr std::string_view coverage_name = "time_coverage";

// All but the times may be null.
struct TimeVariables {
  const VariablePart* times = nullptr;
  const VariablePart* bounds = nullptr;
  const VariablePart* coverage = nullptr;
};

struct SourcePeriod {
  int64_t first;  // step
  int64_t count;
  Period span;  // what its steps stand for
  Instant label;
  double fraction;  // of the whole period; less than 1 if its steps begin late or end early
  double coverage;  // of the span; less than 1 where steps are missing within it
};

struct SourcePeriods {
  // Throws Kind::corrupt, naming the time, unless the steps follow each other.
  static SourcePeriods find(const TimeVariables& axis, const Frequency& every, CellMethod method);

  std::vector<SourcePeriod> periods;  // without those that have no step
  std::vector<double> weights;        // of the steps
  bool are_steps_days = false;
};

}  // namespace zarr::core
