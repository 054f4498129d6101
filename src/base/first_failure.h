// For jobs that must all be tried, since each may save data that another's failure would lose.
#pragma once

#include <exception>

#include "base/threads/fork_safety.h"

namespace zarr::core {

class FirstFailure {
 public:
  // Any number of threads may call this.
  template <class Job>
  void attempt(const Job& job) {
    try {
      job();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  Mutex mutex_;
  std::exception_ptr failure_;
};

}  // namespace zarr::core
