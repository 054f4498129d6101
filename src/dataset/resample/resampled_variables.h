// What becomes of each variable of a dataset that is resampled.
#pragma once

#include "dataset/dataset.h"
#include "dataset/resample/source_periods.h"

namespace zarr::core {

class ResampledVariables {
 public:
  // The `chosen` variables, or all if there are none, with what describes them.
  ResampledVariables(Dataset& source, std::span<const std::string> chosen);

  const std::string& time() const { return time_; }
  const TimeVariables& axis() const { return axis_; }
  const VariablePart& times() const { return *axis_.times; }
  const VariablePart* bounds() const { return axis_.bounds; }
  const std::vector<const VariablePart*>& reduced() const { return reduced_; }
  const std::vector<const VariablePart*>& copied() const { return copied_; }
  // Their names. They lie along the time, but a statistic of them would mean nothing.
  const std::set<std::string>& left_out() const { return left_out_; }

  // As a member of the result's group. A reduced variable is unpacked, and has no cell method yet.
  DeclaredVariable declare(const VariablePart& variable, CellMethod method) const;
  // Without the records of the source's layout, and without references to what the result lacks.
  Json carried(Json attributes) const;

 private:
  void find_times(Dataset& source);
  void find_bounds();
  void take(const VariablePart& variable);

  std::optional<VariableSet> all_;
  std::string time_;
  int64_t steps_ = 0;
  TimeVariables axis_;
  std::set<std::string> coordinates_;
  std::map<std::string, const VariablePart*, std::less<>> taken_;  // by name
  std::vector<const VariablePart*> reduced_;
  std::vector<const VariablePart*> copied_;
  std::set<std::string> left_out_;
};

}  // namespace zarr::core
