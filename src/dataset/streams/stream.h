// One stream of a run: its current period, the accumulators of its statistics, and the dataset that they go
// to.
#pragma once

#include "base/worker_group.h"
#include "dataset/dataset.h"
#include "dataset/streams/accumulator.h"
#include "dataset/streams/checkpoints.h"
#include "dataset/streams/model_clock.h"
#include "dataset/streams/stream_plan.h"

namespace zarr::core {

// The processes over which the fields are spread. Without `move`, this one holds all cells.
struct StreamWorkers {
  // Between this process's cells of `field` and some positions along the first axis of an array.
  struct Move {
    std::shared_ptr<Variable> variable;
    const std::string& field;
    Direction direction;
    Range positions;
    std::span<double> values;
  };

  WorkerGroup group = {};
  std::function<void(const Move&)> move = {};
};

// Functions that take the workers are collective.
//
// Invariant: the accumulators hold the period that follows the first `progress_.stored` steps of the dataset.
// They are cleared only once it is committed, so whatever fails can be tried again.
class Stream {
 public:
  struct Statistic {
    const StreamPlan::Statistic& plan;
    Shape shape;  // of its field
    std::optional<Accumulator> sums = {};
    std::vector<std::pair<Stream*, Statistic*>> users = {};  // of its results
  };

  Stream(std::shared_ptr<Hierarchy> hierarchy, const std::string& dataset, const StreamPlan& all,
         const StreamPlan::Stream& plan, const TimeCode& code);

  const StreamPlan::Stream& plan() const { return plan_; }
  const Checkpoints& checkpoints() const { return checkpoints_; }
  std::span<Statistic> statistics() { return statistics_; }

  template <class... Parts>
  [[noreturn]] void fail(Kind kind, const Parts&... cause) const {
    hierarchy_->store().fail(kind, path_, cause...);
  }
  // As the store has them now.
  int64_t stored_steps() const { return Dataset(hierarchy_, path_).steps(); }

  // The leader opens the dataset, and the others follow its state.
  Dataset& open();
  void follow(const Json& state);
  // The one that was taken at the start. Throws Kind::exists once another run has taken the stream over.
  const Claim* claim();
  // Throws Kind::exists if a checkpoint's statistics were made in another way.
  void require_same_statistics(const Json& checkpoint) const;
  static int64_t steps_stored_at(const Json& checkpoint) { return checkpoint.at("stored").integer(); }
  // From a checkpoint's state, or if that is null from the start.
  void start(const ModelClock& clock, Json checkpoint);
  // Makes a statistic's accumulator, with what the checkpoint had.
  void hold(Statistic& statistic, size_t cells, const StreamWorkers& workers);

  // Throws if the clock's step would pass over a whole period.
  void check_step(const ModelClock& clock) const;
  // After the samples of the step that begins at the clock's time.
  void count_step(const ModelClock& clock);
  // The clock is at the next step's begin.
  bool is_due(const ModelClock& clock) const;
  bool has_samples() const { return progress_.steps > 0 && !progress_.is_stored; }
  // Stores the period, whole or not, and goes on to the next. `results` has room for any statistic.
  void end_period(const ModelClock& clock, std::span<double> results, const StreamWorkers& workers);

  void store_sums(const ModelClock& clock, const StreamWorkers& workers);
  // By the leader, after that.
  void store_state(const ModelClock& clock, int64_t job);
  void close();

 private:
  struct Progress {
    Instant begin = 0;       // of what was sampled in this period
    Period period = {};      // unless it counts steps
    int64_t steps = 0;       // of the model, in this period
    int64_t stored = 0;      // steps of the dataset
    bool is_stored = false;  // A point is stored before its period ends.
  };

  Period period_at(Instant instant, const ModelClock& clock) const;
  bool has_ended(const ModelClock& clock) const;
  void lead(const StreamWorkers& workers, FunctionRef<void()> change);
  double sampled_fraction(Period span) const;
  void store(Period span, std::span<double> results, const StreamWorkers& workers);
  void feed_users(Period span, std::span<double> results);
  std::span<double> finish(const Statistic& statistic, Period span, std::span<double> results) const;
  bool has_sums() const { return has_samples() && !plan_.holds_points(); }
  Json sums_metadata(const Statistic& statistic) const;
  void move_sums(Statistic& statistic, Instant time, const Json& metadata, Direction direction,
                 const StreamWorkers& workers);

  const std::shared_ptr<Hierarchy> hierarchy_;
  const StreamPlan::Stream& plan_;
  const std::string path_;
  const std::string& time_name_;
  const TimeCode& code_;
  const Checkpoints checkpoints_;
  std::vector<Statistic> statistics_;
  std::optional<Dataset> dataset_;
  Progress progress_;
  Json resumed_;             // the checkpoint's state
  bool has_failed_ = false;  // so the dataset may hold a part of a step
};

}  // namespace zarr::core
