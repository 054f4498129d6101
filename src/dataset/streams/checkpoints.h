// The checkpoints of one stream. They lie in the folder .zarr-checkpoints of its time coordinate, where other
// libraries pass over them:
//   run.json                      {"every": "month", "start": [seconds, nanoseconds], "has_gone_on": true}
//   SECONDS_NANOSECONDS/          named after the time at which the run goes on
//     sums/STATISTIC/c.0.0.0      the chunks of its accumulator's planes
//     state.json                  the clock, the period, and each such array's metadata; it is stored last
#pragma once

#include "cf/frequency.h"
#include "tree/hierarchy.h"

namespace zarr::core {

// Invariant: a checkpoint that has its state has all its chunks, unless a crash took them, and then
// is_whole() is false.
class Checkpoints {
 public:
  struct Run {
    std::string every;
    Instant start;
    // It has more than its first checkpoint, or was closed. Until then a model may have no restart file.
    bool has_gone_on;
  };

  Checkpoints(Hierarchy& hierarchy, const std::string& time_coordinate)
      : hierarchy_(hierarchy), folder_(join_key(time_coordinate, checkpoints_name)) {}

  std::optional<Run> read_run() const;
  void store_run(const Run& run, const Claim* claim) const;

  // From the earliest, with those that were never finished.
  std::vector<Instant> times() const;
  // Null if it was never finished, or a crash has torn it.
  Json read_state(Instant time) const;
  bool is_whole(Instant time, const Json& state) const;
  std::string array_path(Instant time, std::string_view statistic) const {
    return join_key(sums_of(time), statistic);
  }
  // The arrays must be stored.
  void store_state(Instant time, Json state, const Claim* claim) const;
  void erase(Instant time, const Claim* claim) const;
  // After a checkpoint, or the close: notes whether the run has gone on, and erases all but the latest
  // `keep`, unless that is 0.
  void tidy(size_t keep, bool is_closed, const Claim* claim) const;

 private:
  std::string folder_of(Instant time) const;
  std::string sums_of(Instant time) const { return join_key(folder_of(time), "sums"); }
  Json measure(Instant time) const;
  void put(const std::string& key, const Json& json, const Claim* claim) const;

  Hierarchy& hierarchy_;
  std::string folder_;
};

}  // namespace zarr::core
