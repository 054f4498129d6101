// Runs something when a scope is left, in whatever way.
#pragma once

#include <utility>

namespace zarr::core {

// Runs also after a failure, which may have come after the change.
template <class Action>
class Afterwards {
 public:
  explicit Afterwards(Action action) : action_(action) {}
  ~Afterwards() { action_(); }
  Afterwards(const Afterwards&) = delete;
  Afterwards& operator=(const Afterwards&) = delete;

 private:
  Action action_;
};

}  // namespace zarr::core
