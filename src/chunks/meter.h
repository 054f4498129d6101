// Tells the caller of a long job how far it has come.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <thread>

namespace zarr::core {

// Is told how much of a total is done. It throws to cancel.
using Progress = std::function<void(int64_t, int64_t)>;

// Counts on any thread, and reports only on the one that made it, so only there can the job be cancelled.
//
// Invariant: `done` equals `total` in the report of finish(), and in no other.
class Meter {
 public:
  // `progress` may be empty. It hears of each advance by more than `least_advance`, and otherwise at most
  // twenty times a second. Each of several `workers` takes its own progress for that of all.
  explicit Meter(Progress progress, std::optional<int64_t> total = {}, int64_t least_advance = 0,
                 size_t workers = 1)
      : progress_(std::move(progress)),
        total_(total),
        least_advance_(least_advance),
        workers_(static_cast<int64_t>(workers)) {}

  // Raises the total. Call it on the meter's own thread, before the work.
  void expect(int64_t amount);
  // An amount of 0 only gives the caller a chance to cancel.
  void add(int64_t amount);
  void finish() const;

 private:
  const Progress progress_;
  std::optional<int64_t> total_;  // empty until it is known
  const int64_t least_advance_;
  const int64_t workers_;
  const std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<uint64_t> done_{0};
  int64_t reported_ = 0;
  std::optional<std::chrono::steady_clock::time_point> reported_at_;
};

}  // namespace zarr::core
