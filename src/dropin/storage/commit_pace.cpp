#include "dropin/storage/commit_pace.h"

#include <thread>

#include "base/scope_exit.h"
#include "base/threads/thread.h"

namespace zarr::core::dropin {

CommitPace::CommitPace(std::function<void()> commit) { shared_->commit = std::move(commit); }

CommitPace::Clock::duration CommitPace::Shared::time_to_wait() {
  const Clock::time_point now = Clock::now();
  credit = std::min(allowance, credit + (now - std::exchange(credited_at, now)) / share);
  return -credit * share;
}

void CommitPace::Shared::spend(FunctionRef<void()> work) {
  const Clock::time_point start = Clock::now();
  // One slow commit, as on a busy disk, must not hold the next back for long.
  const ScopeExit pay([&] { credit = std::max(-allowance, credit - (Clock::now() - start)); });
  work();
  is_due = has_failed = false;
}

void CommitPace::Shared::commit_when_due() {
  std::unique_lock lock(mutex.get());
  for (Clock::duration wait = time_to_wait(); is_due && wait > Clock::duration::zero();
       wait = time_to_wait()) {
    lock.unlock();
    std::this_thread::sleep_for(wait);
    lock.lock();
  }
  has_thread = false;
  try {
    if (is_due) spend(commit);
  } catch (const std::exception&) {
    has_failed = true;
  }
}

void CommitPace::commit_soon(FunctionRef<void()> commit_now) {
  Shared& pace = *shared_;
  const bool must_wait = pace.time_to_wait() > Clock::duration::zero() && !pace.has_failed;
  if (must_wait && !pace.has_thread)
    pace.has_thread = start_thread([shared = shared_] { shared->commit_when_due(); });
  if (must_wait && pace.has_thread) {
    pace.is_due = true;
  } else {
    pace.spend(commit_now);
  }
}

}  // namespace zarr::core::dropin
