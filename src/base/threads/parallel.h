// The one parallel-for, on a pool whose threads start on first use.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>

#include "base/function_ref.h"
#include "base/memory/buffer.h"

namespace zarr::core {

// The threads that work on one library call, the caller's included.
//
// At most `threads` of them compute at once. For a store that is slow to answer there may be more
// `lanes` than that: the rest are inside a Waiting scope, or waiting their turn to compute.
class Team {
 public:
  explicit Team(size_t threads, size_t lanes = 0, size_t spare_bytes = most_spare_bytes);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  // Runs body(0) ... body(count - 1). After a failure no more are started, and the exception of the
  // lowest failed index is rethrown. A body may call for_each again, and idle threads then help it;
  // such an inner body must take no lock that an outer one holds.
  void for_each(size_t count, FunctionRef<void(size_t)> body);

  // The same, for tasks that each work on about `task_bytes`. If those are few, the caller goes on alone
  // for as long as the rest would be done before another thread is awake.
  void for_each(size_t count, size_t task_bytes, FunctionRef<void(size_t)> body);

  // Whether it works under a memory bound.
  bool is_frugal() const { return spare_bytes_ < most_spare_bytes; }

  // A hint: whether splitting a task further could use a thread that now has nothing to do.
  bool has_idle_threads() const { return idle_threads() > 0; }
  size_t idle_threads() const {
    const size_t busy = lanes_ - free_lanes_.load(std::memory_order_relaxed);
    return busy < threads_ ? threads_ - busy : 0;
  }

 private:
  friend class Pool;
  friend class Waiting;

  void take_turn();
  void give_turn();

  size_t threads_;
  size_t lanes_;
  size_t spare_bytes_;
  SpareLimit callers_spares_;
  Team* outer_;  // the team this thread was in, if a callback called the library again

  std::atomic<size_t> free_lanes_;  // these two change under the pool's mutex
  std::condition_variable changed_;

  std::mutex turn_mutex_;
  std::condition_variable turn_given_;
  size_t free_turns_;
};

// Marks a stretch in which this thread only waits, so that another lane of its team may compute.
class Waiting {
 public:
  Waiting();
  ~Waiting();
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;

 private:
  Team* team_;
};

}  // namespace zarr::core
