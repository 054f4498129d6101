// The one place that decides how many threads a job gets.
#pragma once

#include "base/settings.h"
#include "chunks/array_snapshot.h"

namespace zarr::core {

struct Workload {
  Direction direction = Direction::read;
  // A job that has planned its memory, or shares its cores, sets these itself.
  std::optional<size_t> threads = {};           // that compute at once
  std::optional<size_t> chunks_in_flight = {};  // those that wait for the store included
  size_t spare_bytes = most_spare_bytes;        // of scratch buffers, for each thread
};

// For work on the chunks of these arrays. The caller works alone if a store or a codec needs its thread.
Team choose_team(std::span<const ArraySnapshot* const> arrays, const Workload& workload);
Team choose_team(const ArraySnapshot& array, const Workload& workload = {});
// For coding a chunk that belongs to no store.
Team choose_team(const Layout& layout, const Settings& settings);

// Runs task(0) ... task(count - 1), each a few small requests: many at once in a slow store, and otherwise on
// `threads`. Without `any_thread` they all run on the caller's.
void for_each_node(const Store& store, size_t threads, size_t count, FunctionRef<void(size_t)> task,
                   bool any_thread = true);

// The threads for one of `sharers` processes on the same cores. A number that the user chose is kept.
size_t share_of_threads(const Settings& settings, size_t sharers);

}  // namespace zarr::core
