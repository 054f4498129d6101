#include "node/write.h"

#include "index/split.h"

namespace zarr::core {
namespace {

void replace_chunk(ChunkWork& work, const std::string& key, const Patch& patch) {
  Encoded encoded;
  const bool stored =
      work.store.at(key, [&] { return work.chain.write(patch, nullptr, encoded, work.context); });
  stored ? work.store.put(key, encoded.pieces) : work.store.erase(key);
}

void write_patch(ChunkWork& work, const std::string& key, const Patch& patch) {
  if (patch.covers_all()) return replace_chunk(work, key, patch);
  // Even past the array's edge another writer may have elements, since it may be appending.
  try {
    update_chunk(work, key, patch, true);
  } catch (const Error& error) {
    // Writing a whole array must not need locks.
    if (error.kind() != Kind::unsupported || !patch.covers_extent()) throw;
    replace_chunk(work, key, patch);
  }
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
    const Grid& grid = work.layout->grid;
    const Shape index = split.index(number);
    write_patch(
        work, work.key_of(index),
        {grid.chunk_shape(index), grid.chunk_extent(index, shape), split.part(number), values.memory});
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
  work.check_array_exists();
  write_selection(work, values, metadata.shape, progress);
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
  Selection inside = values.selection;
  for (size_t axis = 0; axis < extent.size(); ++axis) inside.axes[axis].count = extent[axis];
  work.check_array_exists();
  replace_chunk(work, work.key_of(index), {layout.grid.chunk_shape(index), extent, inside, values.memory});
}

}  // namespace zarr::core
