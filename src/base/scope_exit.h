// Runs something when a scope is left, in whatever way.
#pragma once

#include <utility>

namespace zarr::core {

// Runs also after a failure, which may have come after the change.
template <class Action>
class ScopeExit {
 public:
  explicit ScopeExit(Action action) : action_(action) {}
  ~ScopeExit() { action_(); }
  ScopeExit(const ScopeExit&) = delete;
  ScopeExit& operator=(const ScopeExit&) = delete;

 private:
  Action action_;
};

}  // namespace zarr::core
