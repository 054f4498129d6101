#include "chunks/internal/background.h"

#include <chrono>
#include <condition_variable>
#include <optional>

#include "base/error.h"
#include "base/threads/at_exit.h"
#include "base/threads/thread.h"

namespace zarr::core {
namespace {

// So that the number of waiting tasks is bounded too.
constexpr size_t task_overhead_bytes = 4096;
// The thread stays that long, with its warm buffers and codec contexts, for the next task.
constexpr std::chrono::seconds linger(5);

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
    const std::chrono::seconds patience =
        is_in_background_task() ? std::chrono::seconds(1) : patience_at_exit();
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

Background::Holder::Holder() : queue(std::make_shared<Queue>()) { AtExit<Queue>::add(queue); }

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
  AtExit<Queue>::arm();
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
