// The statistic of one stored variable: how it is cut into tasks, and the work of each.
#pragma once

#include "chunks/meter.h"
#include "dataset/resample/source_periods.h"
#include "dataset/variable.h"

namespace zarr::core {

// A task takes one tile through a run of periods. Tiles are made of the source's chunks and are the result's,
// so that each chunk is decoded about once, and no two tasks write the same.
class Reduction {
 public:
  // It aims at `task_bytes` of memory for a task, and at enough work for `threads`.
  Reduction(const VariablePart& source, size_t time_axis, const SourcePeriods& periods, CellMethod method,
            size_t task_bytes, size_t threads);

  const VariablePart& source() const { return source_; }
  const Shape& result_chunks() const { return tile_; }
  // What a task holds, with its codecs' scratch.
  size_t memory_bytes() const;
  size_t scratch_bytes() const;
  size_t task_count() const { return element_count(tile_counts_) * (run_starts_.size() - 1); }

  // The steps of `result` must be open.
  void run(size_t task, Variable& result, double least_valid, Team& team, Meter& meter) const;

 private:
  class Reader;

  size_t tile_cells() const;
  void plan_runs();

  const VariablePart& source_;
  const size_t time_axis_;
  const SourcePeriods& periods_;
  const CellMethod method_;
  const Packing packing_;      // with all that counts as missing
  bool is_read_as_stored_;     // or else as float64
  size_t element_bytes_;       // as it is read
  Shape tile_;                 // along time, the periods of a result's chunk
  Shape tile_counts_;          // 1 along time
  int64_t steps_at_once_ = 1;  // of a read
  std::vector<size_t> run_starts_;
};

}  // namespace zarr::core
