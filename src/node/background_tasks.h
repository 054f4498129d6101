// What waits for the background, and how a backlog of it is worked off.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "base/error.h"
#include "base/parallel.h"

namespace zarr::core {

struct BackgroundTask {
  // A write within one chunk is given a team, in which it may run beside the writes of other chunks.
  std::function<void(Team*)> run;

  std::string chunk_key = {};  // of such a write
  size_t threads = 1;
  size_t lanes = 0;

  // A commit may wait for later writes, and is left out if the same committer's next one is there too.
  const void* committer = nullptr;
};

// Has the effect of running the tasks in order, up to the first failure, which it returns. Writes after
// that may have run, but no commit. Calls done(i) as soon as write i has freed its memory.
std::optional<Error> run_backlog(std::span<BackgroundTask> tasks, FunctionRef<void(size_t)> done);

// Whether this thread is in a task, as when a store's callback calls the library.
bool is_in_background_task();

}  // namespace zarr::core
