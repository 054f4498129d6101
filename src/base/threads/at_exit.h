// Has exit() finish what a program left open, as it does the streams of C.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <vector>

#include "base/threads/fork_safety.h"

namespace zarr::core {

// How long exit() waits for what makes no progress. Its caller may be a callback or a signal handler, and
// hold what is needed. On one of the library's threads, which block all signals, that is almost certain.
std::chrono::seconds patience_at_exit();

// As lock(), but gives up at `deadline`.
bool lock_until(std::unique_lock<std::mutex>& lock, std::chrono::steady_clock::time_point deadline);

// Calls finish_at_exit() on each T that this process has added and that still lives, the newest first.
template <class T>
class AtExit {
 public:
  static void add(const std::shared_ptr<T>& object) {
    Objects& objects = all_.value.get();
    const std::lock_guard lock(objects.mutex);
    std::erase_if(objects.list, [](const auto& other) { return other.expired(); });
    objects.list.push_back(object);
  }

  // For each change. Handlers run in reverse, so ours precedes the destructors of what the first change used.
  // It is registered again if a later handler changes more.
  static void arm() {
    if (!is_armed_.exchange(true) && std::atexit(finish_all) != 0) is_armed_ = false;
  }

 private:
  struct Objects {
    std::mutex mutex;
    std::vector<std::weak_ptr<T>> list;
  };

  static void finish_all() {
    is_armed_ = false;
    Objects* const objects = all_.value.find();
    if (objects == nullptr) return;
    std::unique_lock lock(objects->mutex, std::defer_lock);
    if (!lock_until(lock, std::chrono::steady_clock::now() + patience_at_exit())) return;
    // From the back, since entries move only to the front while the lock is free.
    for (size_t left = objects->list.size(); left > 0; left = std::min(left - 1, objects->list.size())) {
      const std::shared_ptr<T> object = objects->list[left - 1].lock();
      lock.unlock();
      if (object) finish(*object);
      lock.lock();
    }
  }

  static void finish(T& object) {
    try {
      object.finish_at_exit();
    } catch (const std::exception&) {
      return;  // There is nobody left to tell.
    }
  }

  static inline constinit Immortal<PerProcess<Objects>> all_;
  static inline std::atomic<bool> is_armed_{false};
};

}  // namespace zarr::core
