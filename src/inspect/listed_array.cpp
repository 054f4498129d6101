#include "inspect/listed_array.h"

#include "chunks/listing.h"
#include "chunks/stored_set.h"

namespace zarr::core {
namespace {

int64_t bytes_in_box(const Layout& layout, const Box& box) {
  return static_cast<int64_t>(byte_count(box.count, layout.metadata.type.size));
}

}  // namespace

ListedArray::ListedArray(ArraySnapshot array, Meter& meter,
                         const std::function<void(const std::string&)>& other)
    : snapshot(std::move(array)), chunks(snapshot.layout->grid.counts(snapshot.layout->metadata.shape)) {
  const Layout& layout = *snapshot.layout;
  if (!snapshot.store().traits().can_list) {
    snapshot.with_error_context([&] { chunks.insert(Box{Shape(layout.metadata.rank()), chunks.counts()}); });
  } else {
    walk_array_keys(snapshot, false, [&](const ListedKey& found) {
      meter.add(0);
      if (found.chunk) chunks.insert(*found.chunk);
      if (!found.chunk && other) other(found.key);
    });
  }
  long double total = 0;
  chunks.for_each([&](const Shape& index) {
    total += static_cast<long double>(bytes_in_box(layout, layout.box_of_chunk(index)));
  });
  bytes = capped(total);
}

void ListedArray::require_readable_absence(int64_t found) const {
  snapshot.require_readable_absence(found, capped(size_of_shape(chunks.counts())));
}

void ListedArray::for_each(FunctionRef<void(const Shape&, Team&)> task) const {
  snapshot.chain();
  Team team = choose_team(snapshot);
  in_batches(chunks, 16384, [&](const std::vector<Shape>& batch) {
    team.for_each(batch.size(), [&](size_t i) { task(batch[i], team); });
  });
}

bool ListedArray::scan_chunk(const Shape& index, Team& team, Meter& meter,
                             FunctionRef<void(OpenChunk&)> start,
                             FunctionRef<void(OpenChunk&, const Box&)> task) const {
  const Layout& layout = *snapshot.layout;
  std::atomic<int64_t> metered{0};
  const bool is_stored = snapshot.io->with_chunk(snapshot, index, team, [&](OpenChunk& chunk) {
    start(chunk);
    chunk.for_each_tile([&](const Box& tile) {
      task(chunk, tile);
      const int64_t tile_bytes = bytes_in_box(layout, chunk.inside_array(tile));
      metered += tile_bytes;
      meter.add(tile_bytes);
    });
  });
  meter.add(std::max<int64_t>(bytes_in_box(layout, layout.box_of_chunk(index)) - metered, 0));
  return is_stored;
}

}  // namespace zarr::core
