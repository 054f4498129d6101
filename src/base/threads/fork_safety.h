// Locks and per-process or per-thread state that survive fork() and exit().
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

namespace zarr::core {

// A mutex that is never held at a fork: fork() waits until all are free. So hold it only briefly,
// and never across I/O or a callback.
class Mutex {
 public:
  void lock();
  void unlock();

 private:
  std::mutex mutex_;
};

// Changes in the child of each fork.
uint64_t fork_generation();
// Changes in the parent too.
uint64_t forks_so_far();

// State that threads may hold for long. A forked child starts with a new T and abandons the
// parent's, whose locks and waiters belong to threads that the child does not have.
template <class T>
class PerProcess {
 public:
  PerProcess() = default;
  PerProcess(const PerProcess&) = delete;
  PerProcess& operator=(const PerProcess&) = delete;
  ~PerProcess() {
    if (find() != nullptr) delete slot_.load();
  }

  // Null if this process has not used it.
  T* find() const {
    Slot* slot = slot_.load(std::memory_order_acquire);
    return slot != nullptr && slot->generation == fork_generation() ? &slot->value : nullptr;
  }

  T& get() const {
    Slot* slot = slot_.load(std::memory_order_acquire);
    if (slot == nullptr || slot->generation != fork_generation()) {
      auto fresh = std::make_unique<Slot>();
      fresh->abandoned = slot;
      if (slot_.compare_exchange_strong(slot, fresh.get())) slot = fresh.release();
    }
    return slot->value;
  }

 private:
  struct Slot {
    uint64_t generation = fork_generation();
    Slot* abandoned = nullptr;  // keeps it reachable, for leak checkers
    T value;
  };
  mutable std::atomic<Slot*> slot_{nullptr};
};

// A global that is ready before any code runs and is never destroyed, since threads outlive exit().
// Unlike a function's static it has no guard that a fork could leave locked.
template <class T>
union Immortal {
  constexpr Immortal() : value() {}
  ~Immortal() {}
  T value;
};

// Lives until the thread that made it ends. Unlike a thread_local object it stays usable in atexit
// handlers, where programs close their stores.
class ThreadObject {
 public:
  virtual ~ThreadObject() = default;

  // Gives `object` to this thread, which nulls `slot` when it ends.
  static void adopt(std::unique_ptr<ThreadObject> object, ThreadObject*& slot);
};

// This thread's T.
template <class T>
T& per_thread() {
  struct Holder : ThreadObject {
    T value;
  };
  static thread_local ThreadObject* slot = nullptr;
  if (slot == nullptr) ThreadObject::adopt(std::make_unique<Holder>(), slot);
  return static_cast<Holder*>(slot)->value;
}

// This thread's context of a C library.
template <auto Create, auto Free>
auto* thread_context() {
  struct Holder {
    std::unique_ptr<std::remove_pointer_t<decltype(Create())>, decltype(Free)> handle{nullptr, Free};
  };
  auto& handle = per_thread<Holder>().handle;
  if (!handle) handle.reset(Create());
  if (!handle) throw std::bad_alloc();
  return handle.get();
}

}  // namespace zarr::core
