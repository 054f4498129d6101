#include "chunks/internal/read_ahead.h"

#include <pthread.h>

#include <deque>
#include <unordered_set>

#include "base/scope_exit.h"
#include "base/threads/at_exit.h"
#include "base/threads/thread.h"
#include "base/threads/unasked.h"

namespace zarr::core {
namespace {

// The next read of a loop comes soon, and a new thread would have to make its codecs' contexts again.
constexpr std::chrono::milliseconds linger_for_loop(100);
// A request looks at least once a second whether it should break off.
constexpr std::chrono::seconds patience_with_requests(3);

// Some units of one stored chunk.
struct Fetch {
  ArraySnapshot array;
  Units units;
  ChunkCache& cache;
  std::vector<Shape> wanted = {};
  std::vector<std::string> names = {};  // of those
  bool has_begun = false;
  bool is_over = false;  // done or dropped
};

// One mutex guards the queues of all stores, so that all can be stopped together.
struct AllQueues {
  std::mutex mutex;
  std::condition_variable thread_ended;
  std::vector<ReadAhead::Queue*> served;  // those that have a thread
};
constinit Immortal<PerProcess<AllQueues>> all_queues;
std::atomic<int> pauses{0};  // for forks that are under way, and for the exit

void pause_all_queues();

void stop_at_fork_and_exit() {
  static std::atomic<bool> is_arranged{false};
  if (is_arranged.exchange(true)) return;
  // Handlers run in reverse, so these precede those of the libraries that the first reads used.
  pthread_atfork(
      pause_all_queues, [] { --pauses; }, [] { pauses = 0; });
  std::atexit(pause_all_queues);
}

}  // namespace

// Invariant: no fetch in `by_name_` is over.
class ReadAhead::Queue {
 public:
  using Lock = std::unique_lock<std::mutex>;

  bool has(const std::string& name) {
    const Lock lock(all_.mutex);
    return by_name_.contains(name);
  }

  void add(std::span<const std::shared_ptr<Fetch>> fetches) {
    stop_at_fork_and_exit();
    const Lock lock(all_.mutex);
    if (pauses > 0 || own_pauses_ > 0 || is_stopping_) return;
    all_.served.reserve(all_.served.size() + 1);
    if (!has_thread_ && !start_thread([this] { serve(); })) return;
    if (!std::exchange(has_thread_, true)) all_.served.push_back(this);
    for (const auto& fetch : fetches) {
      waiting_.push_back(fetch);
      for (const std::string& name : fetch->names) by_name_.emplace(name, fetch);
    }
    added_.notify_one();
  }

  void await(const std::string& name) {
    const Waiting waiting;
    Lock lock(all_.mutex);
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return;
    const std::shared_ptr<Fetch> fetch = found->second;
    if (!fetch->has_begun) return end(*fetch);
    const auto has_come = [&] { return fetch->is_over || !by_name_.contains(name); };
    // Meanwhile this thread decodes what follows, rather than leave its core idle.
    while (!has_come() && !waiting_.empty() && fetch->array.store().traits().requests_in_flight == 0) {
      Team alone(1);
      run_next(alone, lock);
    }
    ended_.wait(lock, has_come);
  }

  void forget(std::string_view folder) {
    const Lock lock(all_.mutex);
    drop(folder);
  }

  // Without the count, another thread's reads would start a new thread before the waiter wakes.
  void pause() {
    Lock lock(all_.mutex);
    ++own_pauses_;
    ask_to_stop();
    all_.thread_ended.wait(lock, [&] { return !has_thread_; });
  }

  void resume() {
    const Lock lock(all_.mutex);
    --own_pauses_;
  }

  // Under the mutex.
  void ask_to_stop() {
    drop("");
    waiting_.clear();
    is_stopping_ = has_thread_;
    added_.notify_one();
  }

 private:
  void drop(std::string_view folder) {
    for (auto at = by_name_.begin(); at != by_name_.end();) {
      if (is_within(at->second->units.key, folder)) at->second->is_over = true;
      at = at->second->is_over ? by_name_.erase(at) : std::next(at);
    }
    ended_.notify_all();
  }

  void end(Fetch& fetch) noexcept {
    if (std::exchange(fetch.is_over, true)) return;
    for (const std::string& name : fetch.names) end_unit(fetch, name);
  }

  void end_unit(const Fetch& fetch, const std::string& name) noexcept {
    const auto found = by_name_.find(name);
    if (found != by_name_.end() && found->second.get() == &fetch) by_name_.erase(found);
    ended_.notify_all();
  }

  void serve() {
    const Unasked unasked(&is_stopping_);
    Lock lock(all_.mutex);
    while (added_.wait_for(lock, linger_for_loop, [&] { return is_stopping_ || !waiting_.empty(); }) &&
           !is_stopping_) {
      const std::shared_ptr<const Fetch> first = waiting_.front();
      const size_t count = waiting_.size();
      lock.unlock();
      const bool has_run = run_waiting(first->array, count);
      lock.lock();
      if (!has_run) ask_to_stop();
    }
    has_thread_ = is_stopping_ = false;
    std::erase(all_.served, this);
    all_.thread_ended.notify_all();
  }

  bool run_waiting(const ArraySnapshot& array, size_t count) {
    try {
      // The caller is still at work on one of the cores.
      Team team = choose_team(array, {.threads = std::max<size_t>(array.io->settings().threads - 1, 1)});
      team.for_each(count, [&](size_t) {
        Lock lock(all_.mutex);
        if (!waiting_.empty()) run_next(team, lock);
      });
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  void run_next(Team& team, Lock& lock) {
    const std::shared_ptr<Fetch> fetch = std::move(waiting_.front());
    waiting_.pop_front();
    if (fetch->is_over) return;
    fetch->has_begun = true;
    lock.unlock();
    run(*fetch, team);
    lock.lock();
    end(*fetch);
  }

  void run(const Fetch& fetch, Team& team) {
    try {
      const ChunkWork work(fetch.array, team);
      UnitSource source(work, fetch.units, fetch.cache);
      if (!source.can_be_checked()) return;
      source.decode(fetch.wanted, [&](size_t i, const std::shared_ptr<Cached>& unit) {
        const Lock lock(all_.mutex);
        if (!fetch.is_over) fetch.cache.insert(fetch.names[i], unit, unit->bytes());
        end_unit(fetch, fetch.names[i]);
      });
    } catch (const std::exception&) {
      return;  // A call that wants these units meets the failure itself.
    }
  }

  AllQueues& all_ = all_queues.value.get();
  std::deque<std::shared_ptr<Fetch>> waiting_;
  std::unordered_map<std::string, std::shared_ptr<Fetch>> by_name_;
  std::condition_variable added_;
  std::condition_variable ended_;
  bool has_thread_ = false;
  int own_pauses_ = 0;
  std::atomic<bool> is_stopping_{false};
};

namespace {

void pause_all_queues() {
  ++pauses;
  AllQueues* const all = all_queues.value.find();
  if (all == nullptr) return;
  const auto deadline = std::chrono::steady_clock::now() + patience_with_requests;
  std::unique_lock lock(all->mutex, std::defer_lock);
  if (!lock_until(lock, deadline)) return;
  for (ReadAhead::Queue* queue : all->served) queue->ask_to_stop();
  all->thread_ended.wait_until(lock, deadline, [&] { return all->served.empty(); });
}

// Moves the selection along an axis, and cuts off what leaves the array. Returns false if all does.
bool move_within(Selection& selection, size_t axis, int64_t by, int64_t length) {
  Axis& along = selection.axes[axis];
  if (by >= length - along.position(0) || along.position(along.count - 1) + std::min<int64_t>(by, 0) < 0)
    return false;
  const int64_t end = by > 0 ? along.count_below(length - by) : along.count;
  const int64_t begin = by < 0 ? along.count_below(-by) : 0;
  selection.narrow(axis, begin, end - begin);
  along.first += by;
  return true;
}

}  // namespace

ReadAhead::ReadAhead(ChunkCache& cache) : cache_(cache), queue_(std::make_unique<PerProcess<Queue>>()) {}

ReadAhead::~ReadAhead() { stop(); }

void ReadAhead::start(const ArraySnapshot& array, const Selection& selection, const ReadPlan& plan) {
  if (plan.rounds == 0) return;
  Queue& queue = queue_->get();
  const Layout& layout = *array.layout;
  const ArraySnapshot bare{
      .io = array.io, .path = array.path, .layout = array.layout, .key_style = array.key_style};
  // A remote shard is opened once for all its units. On a disk each goes to a thread of its own.
  const bool is_remote = array.store().traits().requests_in_flight > 0;
  std::vector<std::shared_ptr<Fetch>> fetches;
  std::map<std::string, Fetch*> by_key;
  std::unordered_set<std::string> names;
  Selection next = selection;
  for (int64_t round = 0;
       round < plan.rounds && move_within(next, plan.axis, plan.jump, layout.metadata.shape[plan.axis]);
       ++round) {
    const Split chunks(layout.grid, next);
    for (size_t chunk = 0; chunk < chunks.size(); ++chunk) {
      const Units units(array, chunks.index(chunk), plan.unit_shape);
      const Selection part = chunks.part(chunk);
      const Split split(units.grid, part);
      for (size_t number = 0; number < split.size(); ++number) {
        const std::string name = units.name_of(split.index(number));
        if (queue.has(name) || cache_.find(name) || !names.insert(name).second) continue;
        Fetch*& fetch = by_key[units.key];
        if (fetch == nullptr || !is_remote)
          fetch = fetches.emplace_back(std::make_shared<Fetch>(Fetch{bare, units, cache_})).get();
        fetch->wanted.push_back(split.index(number));
        fetch->names.push_back(name);
      }
    }
  }
  if (!fetches.empty()) queue.add(fetches);
}

void ReadAhead::await(const std::string& name) {
  if (Queue* const queue = queue_->find()) queue->await(name);
}

void ReadAhead::forget(std::string_view folder) {
  if (Queue* const queue = queue_->find()) queue->forget(folder);
}

void ReadAhead::stop() noexcept {
  if (Queue* const queue = queue_->find()) queue->pause();
}

void ReadAhead::pause_for(FunctionRef<void()> work) {
  Queue& queue = queue_->get();
  queue.pause();
  const ScopeExit resume([&] { queue.resume(); });
  work();
}

}  // namespace zarr::core
