// A variable that is read at a model's time.
#pragma once

#include <condition_variable>

#include "dataset/dataset.h"
#include "dataset/forcing/forcing_times.h"

namespace zarr::core {

// Any number of threads may call it, and take turns.
//
// Invariant: at most one step is being fetched, and this object outlives that.
class Forcing {
 public:
  struct Request {
    std::string_view name;
    const Labels& labels;
    std::string_view method;
    std::optional<std::string_view> cycle;
    std::optional<std::string_view> units;  // of the model's time; by default the variable's
    std::optional<std::string_view> calendar;
  };
  Forcing(Dataset& dataset, const Request& request);
  ~Forcing();
  Forcing(const Forcing&) = delete;
  Forcing& operator=(const Forcing&) = delete;

  const Shape& shape() const { return shape_; }
  void read(double time, const std::optional<MemoryLayout>& memory, std::optional<Type> type,
            MutableBytes buffer);

 private:
  struct Step {
    std::optional<size_t> number;  // empty unless the values are whole
    std::vector<double> values;
  };
  // What the fetching thread and exit() share with this object.
  struct Fetch {
    void wait();
    void finish_at_exit();

    std::mutex mutex;
    std::condition_variable ended;
    bool is_running = false;
    Step step;
  };
  // A forked child starts afresh, since it has no fetching thread.
  struct State {
    std::mutex mutex;
    std::array<Step, 2> held;
    std::shared_ptr<Fetch> ahead;
    std::optional<size_t> asked_ahead;
    std::optional<Instant> last_time;
    std::vector<double> blended;
  };

  ForcingTimes::Steps find_steps(Dataset& dataset);
  ForcingTimes::Place place_of(Instant time) const;
  void load(size_t number, Step& into) const;
  const Step& hold(State& state, size_t number, size_t also_wanted) const;
  void fetch_ahead(State& state, Instant time, const ForcingTimes::Place& place) const;

  const std::shared_ptr<Variable> variable_;
  const Packing packing_;
  Query query_;
  size_t time_axis_ = 0;
  Shape positions_;  // of the selected steps
  Shape shape_;
  std::vector<std::string> dimensions_;
  bool interpolates_ = false;
  std::optional<TimeCode> model_code_;
  std::optional<ForcingTimes> times_;
  PerProcess<State> state_;
};

}  // namespace zarr::core
