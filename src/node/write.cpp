#include "node/write.h"

#include <algorithm>

#include "index/split.h"

namespace zarr::core {
namespace {

void write_patch(ChunkWork& work, const Shape& index, Selection part, const Origin& origin,
                 ShapeView array_shape) {
  const Grid& grid = work.layout->grid;
  const std::string key = work.key_of(index);
  Patch patch{grid.chunk_shape(index), grid.chunk_extent(index, array_shape), std::move(part), origin};
  // No other writer has elements in a chunk that is covered, so that needs no guard.
  if (!patch.covers_chunk()) return update_chunk(work, key, patch, true);
  Encoded encoded;
  const bool stored =
      work.store.at(key, [&] { return work.chain.write(std::move(patch), nullptr, encoded, work.context); });
  stored ? work.store.put(key, encoded.pieces) : work.store.erase(key);
}

// An edge chunk that is covered up to the array's end is replaced whole. If another process has grown
// the array meanwhile, that would wipe its values, so there the stored shape counts.
Shape shape_for_writing(ChunkWork& work, FunctionRef<bool(size_t)> reaches_end) {
  Shape shape = work.layout->metadata.shape;
  bool at_ragged_edge = false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const GridAxis& cuts = work.layout->grid.axis(axis);
    at_ragged_edge =
        at_ragged_edge || (cuts.start(cuts.chunk_at(shape[axis])) != shape[axis] && reaches_end(axis));
  }
  if (!at_ragged_edge || work.array.hierarchy().settings().sole_writer) return shape;
  const Shape stored = work.array.stored_shape(*work.layout);
  std::transform(shape.begin(), shape.end(), stored.begin(), shape.begin(),
                 [](int64_t a, int64_t b) { return std::max(a, b); });
  return shape;
}

}  // namespace

void update_chunk(ChunkWork& work, const std::string& key, const Patch& patch, bool even_if_absent) {
  std::optional<Encoded> encoded;
  work.store.update(key, [&](Value* old) -> Change {
    if (old == nullptr && !even_if_absent) return {};
    if (!work.chain.write(patch, old, encoded.emplace(), work.context)) return {Change::Action::erase};
    return {Change::Action::put, encoded->pieces};
  });
}

void write_selection(ChunkWork& work, const Bound<Origin>& values, ShapeView shape,
                     const Progress& progress) {
  const Split split = work.array.at([&] { return Split(work.layout->grid, values.selection); });
  work.for_each(split.size(), progress, [&](size_t number) {
    write_patch(work, split.index(number), split.part(number), values.memory, shape);
  });
}

void write_array(Array& array, const Query* query, Supply& supply, const Progress& progress) {
  array.store().require_writable(array.path());
  ChunkWork work(array, array.layout());
  const ArrayMetadata& metadata = work.layout->metadata;
  const Query all = query == nullptr ? Query::all(metadata.rank()) : Query();
  const auto values = array.at([&] {
    return supply.bind(metadata.type, query != nullptr ? *query : all, work.layout->bounds(), work.team);
  });
  const Shape shape = shape_for_writing(work, [&](size_t number) {
    const Axis& axis = values.selection.axes[number];
    return axis.count > 0 &&
           (values.selection.pointwise || axis.position(axis.count - 1) + 1 == metadata.shape[number]);
  });
  write_selection(work, values, shape, progress);
}

void write_chunk(Array& array, ShapeView index, Supply& supply) {
  array.store().require_writable(array.path());
  ChunkWork work(array, array.layout());
  const Layout& layout = *work.layout;
  const auto values = array.at([&] {
    layout.check_index(index);
    return supply.bind(layout.metadata.type, Query::all(index.size()), {layout.grid.chunk_shape(index), {}},
                       work.team);
  });
  const Shape extent = layout.grid.chunk_extent(index, layout.metadata.shape);
  const Shape shape =
      shape_for_writing(work, [&](size_t axis) { return extent[axis] < values.selection.axes[axis].count; });
  Selection inside = values.selection;
  for (size_t axis = 0; axis < extent.size(); ++axis) inside.axes[axis].count = extent[axis];
  write_patch(work, Shape(index.begin(), index.end()), inside, values.memory, shape);
}

}  // namespace zarr::core
