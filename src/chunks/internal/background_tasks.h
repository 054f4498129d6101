// What waits for the background, and how a backlog of it is worked off.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "chunks/array_snapshot.h"

namespace zarr::core {

struct BackgroundTask {
  // A write within one chunk is given a team, in which it may run beside the writes of other chunks.
  std::function<void(Team*)> run;

  const ArraySnapshot* array = nullptr;  // of a write; `run` owns it
  std::string chunk_key = {};            // of a write within one chunk

  // A commit may wait for later writes, and is left out if the next one is the same committer's.
  const void* committer = nullptr;

  size_t held_bytes = 0;  // set when it is submitted
};

// Runs the writes, and then the commits that no failed write precedes. Returns the first failure, after
// which writes may be left out. Calls done(i) as soon as task i has freed its memory.
std::optional<Error> run_backlog(std::span<BackgroundTask> tasks, FunctionRef<void(size_t)> done);

// Whether this thread is in a task, as when a store's callback calls the library.
bool is_in_background_task();

}  // namespace zarr::core
