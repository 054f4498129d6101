#include "chunks/internal/background.h"

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <thread>

#include "base/error.h"
#include "base/threads/thread.h"

namespace zarr::core {
namespace {

// So that the number of waiting tasks is bounded too.
constexpr size_t task_overhead_bytes = 4096;
// The thread stays that long, with its warm buffers and codec contexts, for the next task.
constexpr std::chrono::seconds linger(5);

// How long exit() waits while no task ends. Its caller may be a callback or a signal handler, and hold what
// the tasks need. On one of the library's threads, which block all signals, that is almost certain.
std::chrono::seconds patience_at_exit() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return std::chrono::seconds(is_in_background_task() || sigismember(&blocked, SIGSEGV) == 1 ? 1 : 60);
}

// As lock(), but gives up at `deadline`.
bool lock_until(std::unique_lock<std::mutex>& lock, std::chrono::steady_clock::time_point deadline) {
  while (!lock.try_lock()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace

struct Background::Queue {
  void serve(std::unique_lock<std::mutex>& lock, std::chrono::seconds patience) {
    while (changed.wait_for(lock, patience, [&] { return !tasks.empty() || is_closed; }) && !tasks.empty()) {
      std::vector<BackgroundTask> backlog = std::exchange(tasks, {});
      const bool skipped = failure.has_value();
      lock.unlock();
      const auto free_bytes_of = [&](size_t i) {
        const std::lock_guard counting(mutex);
        held_bytes -= std::exchange(backlog[i].held_bytes, 0);
        ++tasks_run;
        changed.notify_all();
      };
      std::optional<Error> outcome = skipped ? std::nullopt : run_backlog(backlog, free_bytes_of);
      for (BackgroundTask& task : backlog) task.run = nullptr;
      lock.lock();
      if (outcome) failure = std::move(outcome);
      for (const BackgroundTask& task : backlog) held_bytes -= task.held_bytes;
      finished += backlog.size();
      changed.notify_all();
    }
    served = false;
  }

  void finish_at_exit() {
    const std::chrono::seconds patience = patience_at_exit();
    std::unique_lock lock(mutex, std::defer_lock);
    bool goes_on = lock_until(lock, std::chrono::steady_clock::now() + patience);
    for (const uint64_t last = goes_on ? submitted : 0; goes_on && finished < last;)
      goes_on = changed.wait_for(lock, patience,
                                 [&, seen = tasks_run] { return finished >= last || tasks_run != seen; });
  }

  void throw_failure() const {
    if (!failure) return;
    Error error = *failure;
    error.append(" (in the background, so later writes may be lost; open the store again)");
    throw std::move(error);
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<BackgroundTask> tasks;
  size_t held_bytes = 0;
  uint64_t submitted = 0;
  uint64_t finished = 0;
  uint64_t tasks_run = 0;  // unlike `finished`, it rises within a backlog
  bool served = false;
  bool is_closed = false;
  std::optional<Error> failure;
};

// Has exit() wait for this process's queues, so that a commit which has returned is not lost.
class Background::AtExit {
 public:
  static void add(const std::shared_ptr<Queue>& queue) {
    Queues& queues = all_.value.get();
    const std::lock_guard lock(queues.mutex);
    std::erase_if(queues.list, [](const auto& other) { return other.expired(); });
    queues.list.push_back(queue);
  }

  // Handlers run in reverse, so one that is registered at the first task precedes the destructors of what
  // the tasks use. It is registered again if a later handler submits more.
  static void arm() {
    if (!is_armed_.exchange(true) && std::atexit(finish_all) != 0) is_armed_ = false;
  }

 private:
  struct Queues {
    std::mutex mutex;
    std::vector<std::weak_ptr<Queue>> list;
  };

  static void finish_all() {
    is_armed_ = false;
    Queues* const queues = all_.value.find();
    if (queues == nullptr) return;
    std::unique_lock lock(queues->mutex, std::defer_lock);
    if (!lock_until(lock, std::chrono::steady_clock::now() + patience_at_exit())) return;
    // From the back, since entries move only to the front while the lock is free.
    for (size_t left = queues->list.size(); left > 0; left = std::min(left - 1, queues->list.size())) {
      const std::shared_ptr<Queue> queue = queues->list[left - 1].lock();
      lock.unlock();
      if (queue) queue->finish_at_exit();
      lock.lock();
    }
  }

  static Immortal<PerProcess<Queues>> all_;
  static inline std::atomic<bool> is_armed_{false};
};

constinit Immortal<PerProcess<Background::AtExit::Queues>> Background::AtExit::all_;

Background::Holder::Holder() : queue(std::make_shared<Queue>()) { AtExit::add(queue); }

Background::Holder::~Holder() {
  const std::lock_guard lock(queue->mutex);
  queue->is_closed = true;
  queue->changed.notify_all();
}

uint64_t Background::submit(size_t bytes, FunctionRef<BackgroundTask()> make) {
  if (is_in_background_task()) {
    make().run(nullptr);
    return 0;
  }
  AtExit::arm();
  bytes += task_overhead_bytes;
  const std::shared_ptr<Queue> queue = holder_.get().queue;
  std::unique_lock lock(queue->mutex);
  queue->changed.wait(lock,
                      [&] { return queue->held_bytes == 0 || queue->held_bytes + bytes <= capacity_bytes_; });
  queue->throw_failure();
  queue->held_bytes += bytes;
  std::function<void()> main;
  try {
    lock.unlock();
    BackgroundTask task = make();
    task.held_bytes = bytes;
    main = [queue] {
      std::unique_lock serving(queue->mutex);
      queue->serve(serving, linger);
    };
    lock.lock();
    queue->tasks.push_back(std::move(task));
  } catch (...) {
    if (!lock.owns_lock()) lock.lock();
    queue->held_bytes -= bytes;
    queue->changed.notify_all();
    throw;
  }
  const uint64_t number = ++queue->submitted;
  queue->changed.notify_all();
  if (std::exchange(queue->served, true) || start_thread(std::move(main))) return number;
  queue->serve(lock, {});
  queue->throw_failure();
  return number;
}

void Background::wait() {
  if (capacity_bytes_ == 0 || is_in_background_task()) return;
  Queue& queue = *holder_.get().queue;
  std::unique_lock lock(queue.mutex);
  queue.changed.wait(lock, [&, last = queue.submitted] { return queue.finished >= last; });
  queue.throw_failure();
}

bool Background::has_finished(uint64_t task) {
  if (task == 0) return true;
  Queue& queue = *holder_.get().queue;
  const std::lock_guard lock(queue.mutex);
  return queue.finished >= std::min(task, queue.submitted);
}

void Background::check() {
  if (capacity_bytes_ == 0) return;
  Queue& queue = *holder_.get().queue;
  const std::lock_guard lock(queue.mutex);
  queue.throw_failure();
}

}  // namespace zarr::core
