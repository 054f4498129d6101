#include "tree/stored_chunks.h"

#include <algorithm>

#include "chunks/listing.h"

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
  const ArraySnapshot snapshot = array.snapshot();
  array.with_error_context([&] { snapshot.layout->check_index(index); });
  return print_chunk_key(index, snapshot.key_style);
}

void get_stored_chunk(Array& array, ShapeView index, Allocate allocate) {
  get_key(array.hierarchy(), join_key(array.path(), chunk_key(array, index)), allocate);
}

void put_stored_chunk(Array& array, ShapeView index, Bytes encoded) {
  const std::string key = join_key(array.path(), chunk_key(array, index));
  const ArraySnapshot snapshot = array.snapshot();
  snapshot.check_exists();
  put_key(array.hierarchy(), key, encoded);
  snapshot.note_write();
  snapshot.note_written_chunk(index);
}

std::vector<std::string> stored_chunk_keys(Array& array) {
  const ArraySnapshot snapshot = array.snapshot();
  std::vector<Shape> indices;
  visit_stored_chunks(snapshot, false, [&](const Shape& index, int64_t) { indices.push_back(index); });
  std::sort(indices.begin(), indices.end());

  std::vector<std::string> keys;
  keys.reserve(indices.size());
  for (const Shape& index : indices) keys.push_back(print_chunk_key(index, snapshot.key_style));
  return keys;
}

void visit_inner_chunks(ChunkWork& work, const Shape& index, VisitBox visit) {
  const std::string key = work.array.key_of(index);
  const Shape corner = work.layout->grid.chunk_start(index);
  const Shape shape = work.layout->grid.chunk_shape(index);
  std::vector<std::pair<Shape, Shape>> boxes;
  work.store.retry_if_replaced(key, [&] {
    boxes.clear();
    const auto shard = work.store.open(key, work.chain.first_read(shape, false));
    if (!shard) return;
    work.chain.visit_stored(*shard, shape, work.context, [&](Shape start, Shape inner) {
      boxes.emplace_back(moved_by(std::move(start), corner), std::move(inner));
    });
  });
  for (auto& [start, inner] : boxes) visit(std::move(start), std::move(inner));
}

int64_t count_stored_elements(Array& array) {
  const ArraySnapshot snapshot = array.snapshot();
  const Layout& layout = *snapshot.layout;
  std::vector<Shape> indices;
  visit_stored_chunks(snapshot, false, [&](const Shape& index, int64_t) { indices.push_back(index); });
  std::atomic<int64_t> total{0};
  const auto count = [&](const Shape& start, Shape shape) {
    for (size_t axis = 0; axis < shape.size(); ++axis)
      shape[axis] = std::clamp<int64_t>(layout.metadata.shape[axis] - start[axis], 0, shape[axis]);
    total += element_count(shape);
  };
  if (!layout.has_inner_chunks()) {
    for (const Shape& index : indices) count(layout.grid.chunk_start(index), layout.grid.chunk_shape(index));
    return total;
  }
  ChunkWork work(snapshot, Direction::read);
  work.for_each(indices.size(), {}, [&](size_t i) { visit_inner_chunks(work, indices[i], count); });
  return total;
}

Buffer encode_chunk(const Json& document, const std::optional<Shape>& index, WriteInput& input) {
  LoneChunk chunk(document, index);
  const auto values =
      input.bind(chunk.layout.metadata.type, Query::all(chunk.shape.size()), {chunk.shape, {}}, chunk.team);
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
