#include "base/threads/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <utility>
#include <vector>

#include "base/threads/fork_safety.h"
#include "base/threads/thread.h"
#include "base/threads/unasked.h"

namespace zarr::core {
namespace {

thread_local Team* computing_for = nullptr;
thread_local int nesting = 0;

struct Job {
  Job(Team& owner, size_t total, size_t lanes, FunctionRef<void(size_t)> task)
      : team(owner), count(total), divisor(4 * lanes), body(task) {}

  bool has_work() const {
    return next.load(std::memory_order_relaxed) < count && !failed.load(std::memory_order_relaxed);
  }

  // Batches shrink towards the end. Early on they keep threads apart, in different folders and
  // memory pages; late they keep the threads level.
  void work() {
    const int outer = std::exchange(nesting, depth);
    const Unasked as_its_owner(stop);
    size_t begin = next.load();
    while (begin < count && !failed) {
      const size_t end = begin + std::max<size_t>(1, (count - begin) / divisor);
      if (!next.compare_exchange_weak(begin, end)) continue;
      for (size_t index = begin; index < end && !failed; ++index) run(index);
      begin = next.load();
    }
    nesting = outer;
  }

  void run(size_t index) {
    try {
      body(index);
    } catch (...) {
      const std::lock_guard lock(error_mutex);
      if (!error || index < error_index) {
        error = std::current_exception();
        error_index = index;
      }
      failed = true;
    }
  }

  Team& team;
  const size_t count;
  const size_t divisor;
  const FunctionRef<void(size_t)> body;
  const int depth = nesting + 1;
  const Unasked::Stop stop = Unasked::current();
  std::atomic<size_t> next{0};
  std::atomic<bool> failed{false};
  int helpers = 0;  // guarded by the pool's mutex
  std::mutex error_mutex;
  std::exception_ptr error;
  size_t error_index = 0;
};

}  // namespace

class Pool {
 public:
  void run(Job& job) {
    post(job);
    job.work();
    const Waiting waiting;
    std::unique_lock lock(mutex_);
    std::erase(jobs_, &job);
    while (job.helpers > 0) {
      // Only deeper jobs: one at this level might need a lock that this thread holds.
      Job* inner =
          find([&](const Job& other) { return &other.team == &job.team && other.depth > job.depth; });
      if (inner != nullptr) {
        help(*inner, lock);
      } else {
        job.team.changed_.wait(lock);
      }
    }
  }

 private:
  void post(Job& job) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(&job);
    const size_t wanted = std::min(job.count - 1, job.team.free_lanes_.load());
    // A failure to start is no error: the caller does the work itself.
    while (idle_ < wanted && threads_ < job.team.lanes_ - 1 && start_thread([this] { serve(); })) {
      ++threads_;
      ++idle_;
    }
    for (size_t i = 0; i < wanted; ++i) posted_.notify_one();
    job.team.changed_.notify_all();
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      Job* job = find([](const Job& other) { return other.team.free_lanes_ > 0; });
      if (job == nullptr) {
        posted_.wait(lock);
        continue;
      }
      Team& team = job->team;
      --idle_;
      --team.free_lanes_;
      help(*job, lock);
      ++team.free_lanes_;
      ++idle_;
    }
  }

  Job* find(FunctionRef<bool(const Job&)> suits) const {
    const auto found = std::find_if(jobs_.begin(), jobs_.end(),
                                    [&](const Job* job) { return job->has_work() && suits(*job); });
    return found == jobs_.end() ? nullptr : *found;
  }

  static void help(Job& job, std::unique_lock<std::mutex>& lock) {
    ++job.helpers;
    lock.unlock();
    const SpareLimit spares(job.team.spare_bytes_);
    job.team.take_turn();
    job.work();
    job.team.give_turn();
    lock.lock();
    if (--job.helpers == 0) job.team.changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable posted_;
  std::vector<Job*> jobs_;
  size_t threads_ = 0;
  size_t idle_ = 0;
};

namespace {

constinit Immortal<PerProcess<Pool>> pool;
// Each thread keeps scratch, so work under a memory bound must not wander over all that other work has
// started.
constinit Immortal<PerProcess<Pool>> frugal_pool;

}  // namespace

Team::Team(size_t threads, size_t lanes, size_t spare_bytes)
    : threads_(threads),
      lanes_(std::max(threads, lanes)),
      spare_bytes_(spare_bytes),
      callers_spares_(spare_bytes),
      outer_(std::exchange(computing_for, this)),
      free_lanes_(lanes_ - 1),
      free_turns_(threads - 1) {}

Team::~Team() { computing_for = outer_; }

void Team::for_each(size_t count, FunctionRef<void(size_t)> body) {
  if (count <= 1 || lanes_ == 1) {
    for (size_t index = 0; index < count; ++index) body(index);
    return;
  }
  Job job(*this, count, lanes_, body);
  (is_frugal() ? frugal_pool : pool).value.get().run(job);
  if (job.error) std::rethrow_exception(job.error);
}

void Team::for_each(size_t count, size_t task_bytes, FunctionRef<void(size_t)> body) {
  using Clock = std::chrono::steady_clock;
  constexpr auto waking = std::chrono::microseconds(60);
  if (task_bytes > 64 << 10 || count < 2 || count > 64 || lanes_ > threads_) return for_each(count, body);
  const Clock::time_point start = Clock::now();
  size_t done = 0;
  do {
    body(done++);
  } while (done < count && (Clock::now() - start) * (count - done) < waking * done);
  for_each(count - done, [&](size_t index) { body(done + index); });
}

void Team::take_turn() {
  computing_for = this;
  if (lanes_ == threads_) return;
  std::unique_lock lock(turn_mutex_);
  turn_given_.wait(lock, [&] { return free_turns_ > 0; });
  --free_turns_;
}

void Team::give_turn() {
  computing_for = nullptr;
  if (lanes_ == threads_) return;
  const std::lock_guard lock(turn_mutex_);
  ++free_turns_;
  turn_given_.notify_one();
}

Waiting::Waiting() : team_(computing_for) {
  if (team_ != nullptr) team_->give_turn();
}

Waiting::~Waiting() {
  if (team_ != nullptr) team_->take_turn();
}

}  // namespace zarr::core
