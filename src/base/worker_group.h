// The processes that share a job, and how they keep in step.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/function_ref.h"

namespace zarr::core {

struct WorkerGroup {
  size_t own = 0;
  size_t size = 1;
  // Gives the messages of all, joined in their order.
  std::function<std::string(std::string_view)> gather = {};

  bool leads() const { return own == 0; }

  // All run `step` and wait for each other. Returns what each step returned, or throws the first failure on
  // all.
  std::vector<std::string> share(FunctionRef<std::string()> step) const;
  void together(FunctionRef<void()> step) const;
  // As together(), but only the leader runs it.
  void by_leader(FunctionRef<void()> step) const;
};

}  // namespace zarr::core
