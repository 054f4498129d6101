#include "chunks/open_chunk.h"

#include "chunks/listing.h"
#include "chunks/stored_set.h"

namespace zarr::core {
namespace {

int64_t bytes_inside(const Layout& layout, const Shape& index) {
  return static_cast<int64_t>(
      byte_count(layout.grid.chunk_extent(index, layout.metadata.shape), layout.metadata.type.size));
}

}  // namespace

ListedArray::ListedArray(ArraySnapshot array, Meter& meter,
                         const std::function<void(const std::string&)>& other)
    : snapshot(std::move(array)), chunks(snapshot.layout->grid.counts(snapshot.layout->metadata.shape)) {
  Store& store = snapshot.store();
  const Shape& counts = chunks.counts();
  snapshot.hierarchy->flush_chunks(snapshot.path);
  if (!store.traits().can_list) {
    snapshot.with_error_context([&] { chunks.insert(Box{Shape(counts.size()), counts}); });
  } else {
    walk_array_keys(snapshot, false, [&](const ListedKey& found) {
      meter.add(0);
      if (found.chunk) chunks.insert(*found.chunk);
      if (!found.chunk && other) other(found.key);
    });
  }
  long double total = 0;
  chunks.for_each(
      [&](const Shape& index) { total += static_cast<long double>(bytes_inside(*snapshot.layout, index)); });
  bytes = capped(total);
}

void ListedArray::require_readable_absence(int64_t found) const {
  snapshot.require_readable_absence(found, capped(size_of_shape(chunks.counts())));
}

void ListedArray::for_each(ChunkWork& work, FunctionRef<void(const Shape&)> task) const {
  in_batches(chunks, 16384, [&](const std::vector<Shape>& batch) {
    work.team.for_each(batch.size(), [&](size_t i) { task(batch[i]); });
  });
}

OpenChunk::OpenChunk(ChunkWork& work, const Shape& index, Value& value, Meter* meter,
                     std::atomic<int64_t>& metered)
    : work_(work),
      value_(value),
      meter_(meter),
      metered_(metered),
      shape_(work.layout->grid.chunk_shape(index)),
      extent_(work.layout->grid.chunk_extent(index, work.layout->metadata.shape)),
      context_(work.context) {
  context_.shard_index = &index_;
  context_.missing_chunks_fail = false;   // a tile may have gaps
  if (!value.has_parts()) value.whole();  // before the threads share it
}

void OpenChunk::with(ChunkWork& work, const Shape& index, Meter* meter, FunctionRef<void(OpenChunk&)> body) {
  const std::string key = work.array.key_of(index);
  const FirstRead first =
      work.chain.first_read(work.layout->grid.chunk_shape(index), !work.layout->has_inner_chunks());
  std::atomic<int64_t> metered{0};
  work.store.retry_if_replaced(key, [&] {
    const auto value = work.store.open(key, first);
    if (!value) return;
    OpenChunk chunk(work, index, *value, meter, metered);
    body(chunk);
  });
  if (meter != nullptr) meter->add(std::max<int64_t>(bytes_inside(*work.layout, index) - metered, 0));
}

void OpenChunk::visit_units(FunctionRef<void(const Box&)> visit) {
  work_.chain.visit_stored(value_, shape_, context_, [&](Shape start, Shape count) {
    if (std::equal(start.begin(), start.end(), extent_.begin(), std::less<>()))
      visit({std::move(start), std::move(count)});
  });
}

void OpenChunk::for_each_tile(FunctionRef<void(const Box&)> task) {
  if (!work_.layout->has_inner_chunks()) return task({Shape(shape_.size()), shape_});
  const Shape tile = tile_shape(work_.array);
  std::map<Shape, std::optional<Box>> found;
  visit_units([&](const Box& unit) {
    Shape place = unit.start;
    for (size_t axis = 0; axis < place.size(); ++axis) place[axis] /= tile[axis];
    include_box(found[place], unit);
  });
  std::vector<Box> tiles;
  tiles.reserve(found.size());
  for (auto& [place, bounds] : found) tiles.push_back(std::move(*bounds));
  work_.team.for_each(tiles.size(), [&](size_t i) {
    task(tiles[i]);
    const auto bytes =
        static_cast<int64_t>(byte_count(inside_array(tiles[i]).count, work_.layout->metadata.type.size));
    metered_ += bytes;
    if (meter_ != nullptr) meter_->add(bytes);
  });
}

Box OpenChunk::inside_array(Box box) const {
  for (size_t axis = 0; axis < extent_.size(); ++axis)
    box.count[axis] = std::min(box.count[axis], extent_[axis] - box.start[axis]);
  return box;
}

void OpenChunk::read(const Box& box, FunctionRef<void(Bytes)> use) {
  const DataType& type = work_.layout->metadata.type;
  const Buffer elements(decoded_chunk_bytes(box.count, type.size, context_.max_chunk_bytes));
  Arena text;
  const StringKeeper keeper(text);
  work_.chain.read(value_, shape_, select_box(box, type.size),
                   {elements.data(), type.is_variable() ? &keeper : nullptr}, context_);
  use(elements.span());
}

Shape tile_shape(const ArraySnapshot& array) {
  const Layout& layout = *array.layout;
  const size_t wanted =
      array.store().traits().requests_in_flight > 0 ? 16 * round_trip_bytes : size_t{1} << 20;
  const Shape chunk = layout.largest_shape();
  Shape tile = layout.largest_unit();
  for (size_t axis = tile.size(); axis-- > 0;) {
    const auto room = static_cast<int64_t>(wanted / byte_count(tile, layout.metadata.type.size));
    tile[axis] *= std::clamp<int64_t>(room, 1, chunk[axis] / tile[axis]);
  }
  return tile;
}

}  // namespace zarr::core
