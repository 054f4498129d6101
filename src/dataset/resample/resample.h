// Time statistics of a dataset that is stored already, into a new one.
#pragma once

#include "dataset/resample/reduction.h"
#include "dataset/resample/resampled_variables.h"

namespace zarr::core {

struct ResampleRequest {
  std::shared_ptr<Hierarchy> source;
  std::string path;  // of its group
  Frequency every;
  CellMethod method;
  double least_valid = 0;
  std::string time = {};  // by default the dimension that grows
  std::vector<std::string> variables = {};
  Compression encoding = {};
  int format = 0;  // by default the source's
  size_t max_memory = size_t{1} << 30;
  size_t reserved_memory = 0;  // of that, for the source's store
};

class Resampling {
 public:
  // Checks and plans all, and reads only the source's times.
  explicit Resampling(ResampleRequest request);

  // For people: what is left out, and which periods are not whole.
  std::vector<std::string> notes();
  // Into the root of an empty store. Its steps show only when all are there.
  void run(const std::shared_ptr<Hierarchy>& target, const Progress& progress);

 private:
  Dataset& open_source();
  void plan_memory();
  bool has_gaps() const;
  bool has_bounds() const { return request_.method != CellMethod::point || variables_.bounds() != nullptr; }
  std::string bounds_name() const;
  Schema describe_result();
  void begin_steps(Dataset& result) const;
  void copy_whole(const VariablePart& from, Variable& to) const;

  const ResampleRequest request_;
  Dataset source_;
  const ResampledVariables variables_;
  const SourcePeriods periods_;
  const TimeCode code_;  // of the result
  std::vector<Reduction> reductions_;
  Workload workload_;
};

}  // namespace zarr::core
