// The parts of an open store that its Appenders have claimed.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "base/threads/fork_safety.h"
#include "store/store.h"

namespace zarr::core {

class Appender;

// One process looks after the metadata of a claimed node, so that needs no locks where the store has none.
//
// Invariant: only an Appender changes it, and a claim lasts as long as the open store.
class Claims {
 public:
  Claims() = default;
  // For a job that has the node at `path` to itself while it runs, as a copy has its target.
  explicit Claims(std::string path) : paths_{std::move(path)} {}

  // For changing the metadata of the node at `path`. A claim covers its node, all below that, and the groups
  // above it, since they hold its consolidated metadata.
  Guard guard_for(std::string_view path) const;

  // Runs the commits that wait for a flush of the store.
  void run_deferred_commits();

 private:
  friend class Appender;

  mutable Mutex mutex_;
  std::set<std::string, std::less<>> paths_;
  std::map<const Appender*, std::function<void()>> deferred_commits_;
};

}  // namespace zarr::core
