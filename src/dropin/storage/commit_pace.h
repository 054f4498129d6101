// Spaces out the commits that a program has not asked for, where each costs far more than its record.
#pragma once

#include <chrono>
#include <memory>
#include <mutex>

#include "base/function_ref.h"
#include "base/threads/fork_safety.h"

namespace zarr::core::dropin {

// Such commits may take a tenth of the time, and 0.1 s beyond that. One that would take more is put off, and
// made by another thread unless a later one comes first. All but lock() need the lock.
class CommitPace {
 public:
  explicit CommitPace(std::function<void()> commit);

  std::unique_lock<std::mutex> lock() { return std::unique_lock(shared_->mutex.get()); }

  // Runs commit_now(), or puts the commit off.
  void commit_soon(FunctionRef<void()> commit_now);
  // Drops a commit that was put off.
  void cancel() { shared_->is_due = false; }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::duration allowance = std::chrono::milliseconds(100);
  static constexpr int share = 10;

  // It outlives this object while a thread waits.
  struct Shared {
    Clock::duration time_to_wait();
    void spend(FunctionRef<void()> work);
    void commit_when_due();

    std::function<void()> commit;
    PerProcess<std::mutex> mutex;
    Clock::duration credit = allowance;
    Clock::time_point credited_at = Clock::now();
    bool is_due = false;
    bool has_thread = false;
    bool has_failed = false;  // on that thread, so that the program must make the next one, and hear of it
  };

  const std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace zarr::core::dropin
