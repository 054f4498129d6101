// A thread that does a store's writes and commits, while the caller goes on.
#pragma once

#include <memory>

#include "base/threads/fork_safety.h"
#include "chunks/internal/background_tasks.h"

namespace zarr::core {

// After a task has failed, no later commit runs, since it would show a step that was not stored.
class Background {
 public:
  using Task = BackgroundTask;

  explicit Background(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  bool can_take(size_t bytes) const { return capacity_bytes_ > 0 && bytes <= capacity_bytes_; }

  // These three throw the failure, once there is one.

  // Waits until there is room for `bytes`, and only then makes the task, which holds that much.
  // Returns its number.
  uint64_t submit(size_t bytes, FunctionRef<Task()> make);
  // Waits for the tasks that have been submitted.
  void wait();
  void check();

  bool has_finished(uint64_t task);

 private:
  struct Queue;
  struct Holder {
    Holder();
    std::shared_ptr<Queue> queue;  // the thread shares it, so that nobody has to wait for its end
  };

  const size_t capacity_bytes_;
  PerProcess<Holder> holder_;  // the tasks are the parent's to do
};

}  // namespace zarr::core
