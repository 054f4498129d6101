#include "chunks/stored_set.h"

#include "chunks/chunk_io.h"
#include "chunks/listing.h"
#include "chunks/open_chunk.h"

namespace zarr::core {
namespace {

bool lies_in(ShapeView index, const Box& box) {
  for (size_t axis = 0; axis < index.size(); ++axis) {
    if (index[axis] < box.start[axis] || index[axis] - box.start[axis] >= box.count[axis]) return false;
  }
  return true;
}

}  // namespace

bool is_small_part(const ArraySnapshot& array, const Box& window) {
  const long double wanted = size_of_shape(Tiling{array.layout->grid, window}.all_chunks().count);
  return wanted <= 1024 &&
         wanted * 64 < size_of_shape(array.layout->grid.counts(array.layout->metadata.shape));
}

StoredSet find_stored_chunks(const ArraySnapshot& array, const Box& window) {
  const Tiling tiling{array.layout->grid, window};
  const Box touched = tiling.all_chunks();
  StoredSet stored{ChunkSet(tiling.counts())};
  const auto note = [&](const Shape& index, int64_t bytes) {
    if (!lies_in(index, touched)) return;
    stored.chunks.insert(index);
    stored.total_bytes += bytes;
    const bool is_largest =
        bytes > stored.largest_bytes || (bytes == stored.largest_bytes && index > stored.largest);
    if (is_largest) std::tie(stored.largest, stored.largest_bytes) = std::tie(index, bytes);
  };

  Store& store = array.store();
  if (store.traits().can_list && !is_small_part(array, window)) {
    visit_stored_chunks(array, true, note);
    return stored;
  }
  if (!store.traits().can_list) {
    stored.is_exact = false;
    stored.largest = touched.start;
    stored.largest_bytes = static_cast<int64_t>(array.layout->largest_chunk_bytes);
    array.with_error_context([&] { stored.chunks.insert(touched); });
  } else {
    std::vector<std::pair<Shape, int64_t>> found;
    visit_box(touched, [&](const Shape& index) { found.emplace_back(index, -1); });
    store.for_each(found.size(), [&](size_t i) {
      found[i].second = array.io->stored_bytes(array, found[i].first).value_or(-1);
    });
    for (const auto& [index, bytes] : found) {
      if (bytes >= 0) note(index, bytes);
    }
  }
  return stored;
}

ChunkSet find_stored_units(const ArraySnapshot& array, const Box& window, const ChunkSet& chunks) {
  if (!array.layout->has_inner_chunks()) return chunks;
  const Tiling tiling{array.layout->unit_grid(), window};
  const Tiling whole{tiling.grid, {Shape(window.start.size()), array.layout->metadata.shape}};
  const Box touched = tiling.all_chunks();
  ChunkSet units(tiling.counts());
  Mutex mutex;
  visit_stored_units(array, chunks, [&](const Box& stored) {
    const std::lock_guard lock(mutex);
    visit_box(whole.chunks_touching(stored), [&](const Shape& unit) {
      if (lies_in(unit, touched)) units.insert(unit);
    });
  });
  return units;
}

void visit_stored_units(const ArraySnapshot& array, const ChunkSet& chunks,
                        FunctionRef<void(const Box&)> visit) {
  const Layout& layout = *array.layout;
  if (!layout.has_inner_chunks())
    return chunks.for_each([&](const Shape& index) { visit(layout.box_of_chunk(index)); });
  Team team = choose_team(array);
  in_batches(chunks, 4096, [&](const std::vector<Shape>& shards) {
    team.for_each(shards.size(), [&](size_t i) {
      const Shape corner = layout.grid.chunk_start(shards[i]);
      std::vector<Box> units;
      array.io->with_chunk(array, shards[i], team, [&](OpenChunk& shard) {
        units.clear();
        shard.visit_units([&](const Box& unit) { units.push_back(shard.inside_array(unit)); });
      });
      for (Box& unit : units) visit({moved_by(std::move(unit.start), corner), std::move(unit.count)});
    });
  });
}

void in_batches(const ChunkSet& set, size_t most, FunctionRef<void(const std::vector<Shape>&)> work) {
  std::vector<Shape> batch;
  set.for_each([&](const Shape& index) {
    batch.push_back(index);
    if (batch.size() < most) return;
    work(batch);
    batch.clear();
  });
  if (!batch.empty()) work(batch);
}

}  // namespace zarr::core
