// Marks work that no caller waits for, such as reading ahead.
#pragma once

#include <atomic>
#include <utility>

namespace zarr::core {

// While it lives, this thread and those that help it try no request twice, and break off once `stop` is set.
class Unasked {
 public:
  using Stop = const std::atomic<bool>*;

  // Null is for work that was asked for.
  explicit Unasked(Stop stop) : outer_(std::exchange(current_, stop)) {}
  ~Unasked() { current_ = outer_; }
  Unasked(const Unasked&) = delete;
  Unasked& operator=(const Unasked&) = delete;

  static Stop current() { return current_; }
  static bool is_stopped() { return current_ != nullptr && *current_; }

 private:
  static inline thread_local Stop current_ = nullptr;
  Stop outer_;
};

}  // namespace zarr::core
