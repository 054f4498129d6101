#include "node/stored_chunks.h"

#include <algorithm>

#include "node/chunk_work.h"

namespace zarr::core {
namespace {

struct LoneChunk {
  LoneChunk(const Json& document, const std::optional<Shape>& index)
      : layout(from_caller([&] { return Layout(parse_array(document, {}), settings.max_chunk_bytes); })),
        team(layout.chain().runs_on_any_thread() ? settings.threads : 1) {
    if (index) layout.check_index(*index);
    shape = layout.grid.chunk_shape(index.value_or(Shape(layout.metadata.rank())));
  }

  const Settings settings = Settings::resolve({});
  const Layout layout;
  Team team;
  const Context context{.team = team, .max_chunk_bytes = settings.max_chunk_bytes, .store_fill_chunks = true};
  Shape shape;
};

}  // namespace

std::string chunk_key(Array& array, ShapeView index) {
  const ArrayView view = array.view();
  array.at([&] { view.layout->check_index(index); });
  return print_chunk_key(index, view.key_style);
}

std::vector<std::string> stored_chunk_keys(Array& array) {
  const ArrayView view = array.view();
  std::vector<Shape> indices;
  visit_stored_chunks(view, false, [&](const Shape& index, int64_t) { indices.push_back(index); });
  std::sort(indices.begin(), indices.end());

  std::vector<std::string> keys;
  keys.reserve(indices.size());
  for (const Shape& index : indices) keys.push_back(print_chunk_key(index, view.key_style));
  return keys;
}

int64_t count_stored_elements(Array& array) {
  const ArrayView view = array.view();
  std::vector<Shape> indices;
  visit_stored_chunks(view, false, [&](const Shape& index, int64_t) { indices.push_back(index); });
  const auto& layout = view.layout;
  const auto extent = [&](const Shape& index) {
    return layout->grid.chunk_extent(index, layout->metadata.shape);
  };
  std::atomic<int64_t> total{0};
  if (!layout->has_chain() || !layout->chain().reads_inner_chunks_alone()) {
    for (const Shape& index : indices) total += element_count(extent(index));
    return total;
  }
  ChunkWork work(view, Direction::read);
  work.for_each(indices.size(), {}, [&](size_t i) {
    const std::string key = view.key_of(indices[i]);
    const Shape shape = layout->grid.chunk_shape(indices[i]);
    work.store.consistently(key, [&] {
      if (const auto shard = work.store.open(key, work.chain.first_read(shape, false)))
        total += work.chain.stored_elements(*shard, shape, extent(indices[i]), work.context);
    });
  });
  return total;
}

Buffer encode_chunk(const Json& document, const std::optional<Shape>& index, Supply& supply) {
  LoneChunk chunk(document, index);
  const auto values =
      supply.bind(chunk.layout.metadata.type, Query::all(chunk.shape.size()), {chunk.shape, {}}, chunk.team);
  Encoded encoded;
  chunk.layout.chain().write({chunk.shape, chunk.shape, values.selection, values.memory}, nullptr, encoded,
                             chunk.context);
  return join_pieces(encoded.pieces);
}

void decode_chunk(const Json& document, const std::optional<Shape>& index, Bytes encoded,
                  Destination& destination) {
  const LoneChunk chunk(document, index);
  const auto bound =
      destination.bind(chunk.layout.metadata.type, Query::all(chunk.shape.size()), {chunk.shape, {}});
  MemorySource source(encoded);
  chunk.layout.chain().read(source, chunk.shape, bound.selection, bound.memory, chunk.context);
}

}  // namespace zarr::core
