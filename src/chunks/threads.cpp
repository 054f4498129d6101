#include "chunks/threads.h"

#include "base/platform.h"
#include "chunks/chunk_io.h"

namespace zarr::core {
namespace {

constexpr size_t most_bytes_in_flight = size_t{256} << 20;

// What a task holds at a time. A reader of a shard holds an inner chunk, or a batch of small ones.
size_t task_bytes(const Layout& layout, Direction direction) {
  if (direction == Direction::write || !layout.has_inner_chunks()) return layout.largest_chunk_bytes;
  const size_t inner_bytes = byte_count(*layout.inner_shape(), layout.metadata.type.size);
  return std::min(layout.largest_chunk_bytes, std::max(inner_bytes, 16 * round_trip_bytes));
}

}  // namespace

Team choose_team(std::span<const ArraySnapshot* const> arrays, const Workload& workload) {
  size_t in_flight = SIZE_MAX;
  for (const ArraySnapshot* array : arrays) {
    const StoreTraits& traits = array->store().traits();
    if (!traits.any_thread || !array->layout->runs_on_any_thread()) return Team(1, 0, workload.spare_bytes);
    const size_t bytes = traits.requests_in_flight > 0 ? task_bytes(*array->layout, workload.direction) : 0;
    in_flight =
        std::min({in_flight, traits.requests_in_flight, most_bytes_in_flight / std::max<size_t>(bytes, 1)});
  }
  return Team(workload.threads.value_or(arrays[0]->io->settings().threads),
              workload.chunks_in_flight.value_or(in_flight), workload.spare_bytes);
}

Team choose_team(const ArraySnapshot& array, const Workload& workload) {
  return choose_team(std::array{&array}, workload);
}

Team choose_team(const Layout& layout, const Settings& settings) {
  return Team(layout.runs_on_any_thread() ? settings.threads : 1);
}

void for_each_node(const Store& store, size_t threads, size_t count, FunctionRef<void(size_t)> task,
                   bool any_thread) {
  if (any_thread && store.traits().requests_in_flight > 0) return store.for_each(count, task);
  Team(any_thread && store.traits().any_thread ? threads : 1).for_each(count, task);
}

size_t share_of_threads(const Settings& settings, size_t sharers) {
  if (settings.threads != available_cores()) return settings.threads;
  return std::max<size_t>(settings.threads / sharers, 1);
}

}  // namespace zarr::core
