// A thread that does a store's writes and commits, while the caller goes on.
#pragma once

#include <memory>

#include "base/threads/fork_safety.h"
#include "chunks/internal/background_tasks.h"

namespace zarr::core {

// Invariant: a commit runs only after every write that was submitted before it has succeeded. So once a task
// has failed, no later commit runs. exit() waits for the tasks that were submitted before it.
class Background {
 public:
  explicit Background(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  bool is_on() const { return capacity_bytes_ > 0; }
  bool can_take(size_t bytes) const { return is_on() && bytes <= capacity_bytes_; }

  // These three throw the failure, once there is one.

  // Waits until `bytes` are free, and only then makes the task, which holds that much.
  // Returns its number.
  uint64_t submit(size_t bytes, FunctionRef<BackgroundTask()> make);
  // Waits for the tasks that have been submitted.
  void wait();
  void check();

  bool has_finished(uint64_t task);

 private:
  struct Queue;
  struct Holder {
    Holder();
    ~Holder();                     // Lets the thread end.
    std::shared_ptr<Queue> queue;  // the thread shares it, so that nobody has to wait for its end
  };

  const size_t capacity_bytes_;
  PerProcess<Holder> holder_;  // the tasks are the parent's to do
};

}  // namespace zarr::core
