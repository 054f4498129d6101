// A table that all threads of the process share.
#pragma once

#include "base/threads/fork_safety.h"

namespace zarr::core {

// For a constinit global. The value is made on first use and never destroyed, and a forked child inherits it.
template <class T>
class ProcessWide {
 public:
  // Runs body(the value) under a Mutex, so `body` must be brief.
  template <class Body>
  auto use(const Body& body) {
    const std::lock_guard lock(mutex_.value);
    if (value_ == nullptr) value_ = new T;
    return body(*value_);
  }

 private:
  Immortal<Mutex> mutex_;
  T* value_ = nullptr;
};

}  // namespace zarr::core
