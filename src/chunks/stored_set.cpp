#include "chunks/stored_set.h"

#include "chunks/listing.h"
#include "tree/stored_chunks.h"

namespace zarr::core {
namespace {

bool lies_in(ShapeView index, const Box& box) {
  for (size_t axis = 0; axis < index.size(); ++axis) {
    if (index[axis] < box.start[axis] || index[axis] - box.start[axis] >= box.count[axis]) return false;
  }
  return true;
}

}  // namespace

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
  const long double wanted = size_of_shape(touched.count);
  const long double all = size_of_shape(array.layout->grid.counts(array.layout->metadata.shape));
  const bool is_small_part = wanted <= 1024 && wanted * 64 < all;  // and so not worth the array's listing
  if (store.traits().can_list && !is_small_part) {
    visit_stored_chunks(array, true, note);
    return stored;
  }
  array.hierarchy->flush_chunks(array.path);
  if (!store.traits().can_list) {
    stored.is_exact = false;
    stored.largest = touched.start;
    stored.largest_bytes = static_cast<int64_t>(array.layout->largest_chunk_bytes);
    array.with_error_context([&] { stored.chunks.insert(touched); });
  } else {
    std::vector<std::pair<Shape, int64_t>> found;
    visit_box(touched, [&](const Shape& index) { found.emplace_back(index, -1); });
    store.for_each(found.size(), [&](size_t i) {
      if (const auto value = store.open(array.key_of(found[i].first), size_only))
        found[i].second = static_cast<int64_t>(value->size());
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
  ChunkWork work(array, Direction::read);
  in_batches(chunks, 4096, [&](const std::vector<Shape>& shards) {
    work.for_each(shards.size(), {}, [&](size_t i) {
      visit_inner_chunks(work, shards[i], [&](Shape start, Shape shape) {
        const std::lock_guard lock(mutex);
        visit_box(whole.chunks_touching({std::move(start), std::move(shape)}), [&](const Shape& unit) {
          if (lies_in(unit, touched)) units.insert(unit);
        });
      });
    });
  });
  return units;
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
