#include "chunks/open_chunk.h"

#include "chunks/internal/chunk_work.h"

namespace zarr::core {

bool ChunkIO::with_chunk(const ArraySnapshot& array, const Shape& index, Team& team,
                         FunctionRef<void(OpenChunk&)> body) {
  const ChunkWork work(array, team, /*absent_is_fill=*/true);  // A tile may have gaps.
  const FirstRead first =
      work.chain.first_read(work.layout.grid.chunk_shape(index), !work.layout.has_inner_chunks());
  return with_stored(array.key_of(index), first, [&](Value& value) {
    OpenChunk chunk(array, index, value, work.context);
    body(chunk);
  });
}

OpenChunk::OpenChunk(const ArraySnapshot& array, const Shape& index, Value& value, const Context& context)
    : array_(array),
      layout_(*array.layout),
      value_(value),
      shape_(layout_.grid.chunk_shape(index)),
      extent_(layout_.grid.chunk_extent(index, layout_.metadata.shape)),
      context_(context) {
  context_.shard_index = &index_;
  if (!value.has_parts()) value.whole();  // before the threads share it
}

void OpenChunk::visit_units(FunctionRef<void(const Box&)> visit) {
  layout_.chain().visit_stored(value_, shape_, context_, [&](Shape start, Shape count) {
    if (std::equal(start.begin(), start.end(), extent_.begin(), std::less<>()))
      visit({std::move(start), std::move(count)});
  });
}

void OpenChunk::for_each_tile(FunctionRef<void(const Box&)> task) {
  if (!layout_.has_inner_chunks()) return task({Shape(shape_.size()), shape_});
  const Shape tile = tile_shape(array_);
  std::map<Shape, std::optional<Box>> found;
  visit_units([&](const Box& unit) {
    Shape place = unit.start;
    for (size_t axis = 0; axis < place.size(); ++axis) place[axis] /= tile[axis];
    include_box(found[place], unit);
  });
  std::vector<Box> tiles;
  tiles.reserve(found.size());
  for (auto& [place, bounds] : found) tiles.push_back(std::move(*bounds));
  context_.team.for_each(tiles.size(), [&](size_t i) { task(tiles[i]); });
}

Box OpenChunk::inside_array(Box box) const {
  for (size_t axis = 0; axis < extent_.size(); ++axis)
    box.count[axis] = std::min(box.count[axis], extent_[axis] - box.start[axis]);
  return box;
}

void OpenChunk::read(const Box& box, FunctionRef<void(Bytes)> use) {
  const DataType& type = layout_.metadata.type;
  const Buffer elements(decoded_chunk_bytes(box.count, type.size, context_.max_chunk_bytes));
  Arena text;
  const StringKeeper keeper(text);
  layout_.chain().read(value_, shape_, select_box(box, type.size),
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
