#include "chunks/internal/chunk_work.h"

#include <thread>

namespace zarr::core {
namespace {

// What one lane holds at a time. A reader of a shard holds an inner chunk, or a batch of small ones.
size_t lane_bytes(const Layout& layout, Direction direction) {
  if (direction == Direction::write || !layout.chain().reads_inner_chunks_alone())
    return layout.largest_chunk_bytes;
  const size_t inner_bytes = byte_count(*layout.chain().inner_shape(), layout.metadata.type.size);
  return std::min(layout.largest_chunk_bytes, std::max(inner_bytes, 16 * round_trip_bytes));
}

}  // namespace

ChunkWork::ChunkWork(ArraySnapshot worked_on, Direction direction, Team* outer)
    : array(std::move(worked_on)),
      store(array.store()),
      layout(array.layout),
      chain(array.with_error_context([&]() -> const Chain& { return layout->chain(); })),
      team(outer != nullptr       ? *outer
           : runs_on_any_thread() ? own_team_.emplace(array.hierarchy->settings().threads,
                                                      array.hierarchy->lanes(lane_bytes(*layout, direction)))
                                  : own_team_.emplace(1)),
      context{.team = team,
              .max_chunk_bytes = array.hierarchy->settings().max_chunk_bytes,
              // Without a fill value, other readers may take an absent chunk for anything.
              .store_fill_chunks = array.hierarchy->settings().store_fill_chunks || !layout->metadata.fill,
              .missing_chunks_fail = array.hierarchy->settings().missing_chunks_fail} {}

void ChunkWork::read(Source* value, ShapeView shape, const Selection& part, const Target& target) const {
  if (value != nullptr) return chain.read(*value, shape, part, target, context);
  array.require_fill_value();
  chain.read_absent(part, target, context);
}

void ChunkWork::for_each(size_t count, const Progress& progress, FunctionRef<void(size_t)> task) {
  const bool size_tells_time = !array.hierarchy->settings().fsync && !layout->metadata.type.is_variable();
  if (!progress) return team.for_each(count, size_tells_time ? layout->largest_chunk_bytes : SIZE_MAX, task);
  const auto total = static_cast<int64_t>(count);
  const auto report = [&](int64_t done) { array.with_error_context([&] { progress(done, total); }); };
  const auto caller = std::this_thread::get_id();
  std::atomic<int64_t> finished{0};
  if (total > 0) report(0);
  team.for_each(count, [&](size_t number) {
    task(number);
    const int64_t done = ++finished;
    if (done < total && std::this_thread::get_id() == caller) report(done);
  });
  report(total);
}

}  // namespace zarr::core
