// The time statistics of a run: the model's clock, its fields, and the streams that they feed.
#pragma once

#include <deque>
#include <shared_mutex>

#include "dataset/streams/field.h"
#include "dataset/streams/stream.h"

namespace zarr::core {

// Any number of threads may sample different fields. With workers, all functions are collective but sample(),
// field() and checkpoints().
//
// Invariant: all processes decide from the clock alone whether to meet, so they always decide alike.
class Streams {
 public:
  // Changes nothing in the store, and reads nothing.
  Streams(std::shared_ptr<Hierarchy> hierarchy, std::string path, StreamPlan plan);

  const StreamPlan& plan() const { return plan_; }
  // Empty workers end a loan, after which nothing collective can be done until the next.
  void lend(std::optional<StreamWorkers> workers);
  // Throws Kind::not_found.
  SampledField& field(std::string_view name);
  void hold(std::string_view name, size_t cells);

  // In the units of the model's time.
  void advance(double time, double step);
  void sample(std::string_view name, const Sample& sample);
  void checkpoint(size_t keep);
  std::vector<std::string> checkpoints();
  void end_periods();
  void close();

 private:
  using Exclusive = std::unique_lock<std::shared_mutex>;
  enum class Phase { before_run, in_step, between_steps, ended };

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    hierarchy_->store().fail(Kind::invalid_argument, path_, cause...);
  }
  std::string date(Instant instant) const { return print_instant(instant, code_.calendar()); }
  void require_workers() const;
  void require_running() const;
  std::string meet(
      std::string_view purpose, FunctionRef<std::string()> look = [] { return std::string(); });

  void start(Instant time);
  void hold_cells(SampledField& field, size_t cells);
  bool has_any_sample() const;
  void require_all_samples() const;
  void require_next(const ModelClock& clock, Instant instant) const;
  void end_step();
  void store_due_periods();
  void finish_step(std::string_view purpose);
  // After that.
  void require_step_length() const;
  void finish_run(std::string_view purpose);
  void store_checkpoint(bool is_last);

  const std::shared_ptr<Hierarchy> hierarchy_;
  const std::string path_;
  const StreamPlan plan_;
  const TimeCode code_;
  std::map<std::string, SampledField, std::less<>> fields_;
  std::deque<Stream> streams_;  // each after its sources
  std::vector<double> results_;

  PerProcess<std::shared_mutex> mutex_;
  StreamWorkers workers_;
  bool is_shared_ = false;
  std::optional<Error> skipped_;  // It waits for the next meeting, and then stays.

  Phase phase_ = Phase::before_run;
  uint64_t started_in_ = 0;  // the process
  int64_t job_ = 0;          // when it started, by which its checkpoints are told from another job's
  ModelClock clock_;
  bool is_saved_ = true;  // No step has ended since the last checkpoint.
  size_t kept_checkpoints_ = 0;
};

}  // namespace zarr::core
