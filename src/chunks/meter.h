// Counts the bytes that the threads of an inspection have worked through.
#pragma once

#include <atomic>
#include <thread>

#include "chunks/internal/chunk_work.h"

namespace zarr::core {

class Meter {
 public:
  // What the callback threw. It is no Error, so that nobody takes it for damage and goes on.
  struct Stopped {
    std::exception_ptr cause;
  };

  // Runs job(a meter) between a first and a last report. Other threads may do all the work in between.
  template <class Job>
  static auto run(const Progress& progress, const Job& job) {
    try {
      Meter meter(progress);
      meter.add(0);
      auto result = job(meter);
      if (progress) progress(meter.total_, meter.total_);
      return result;
    } catch (const Stopped& stopped) {
      std::rethrow_exception(stopped.cause);
    }
  }

  // Before the work, on the caller's thread.
  void expect(int64_t bytes) {
    if (__builtin_add_overflow(total_, bytes, &total_)) total_ = INT64_MAX;
  }

  // On any thread. Only the caller's reports, so only there can the work be cancelled.
  void add(int64_t bytes) {
    const auto done = static_cast<int64_t>(done_ += bytes);
    if (!progress_ || std::this_thread::get_id() != caller_) return;
    try {
      const int64_t total = std::max<int64_t>(total_, 1);
      progress_(std::clamp<int64_t>(done, 0, total - 1), total);
    } catch (...) {
      throw Stopped{std::current_exception()};
    }
  }

 private:
  explicit Meter(const Progress& progress) : progress_(progress) {}

  const Progress& progress_;
  const std::thread::id caller_ = std::this_thread::get_id();
  int64_t total_ = 0;
  std::atomic<uint64_t> done_{0};
};

}  // namespace zarr::core
