#include "tree/claims.h"

#include "base/first_failure.h"

namespace zarr::core {

Guard Claims::guard_for(std::string_view path) const {
  const std::string prefix = prefix_of(path);
  const std::lock_guard lock(mutex_);
  const auto below = paths_.lower_bound(prefix);
  if (below != paths_.end() && below->starts_with(prefix)) return Guard::if_available;
  for (; !paths_.contains(path); path = parent_of(path)) {
    if (path.empty()) return Guard::required;
  }
  return Guard::if_available;
}

void Claims::run_deferred_commits() {
  std::unique_lock lock(mutex_);
  const auto commits = deferred_commits_;
  lock.unlock();
  FirstFailure failure;
  for (const auto& commit : commits) failure.attempt(commit.second);
  failure.rethrow();
}

}  // namespace zarr::core
