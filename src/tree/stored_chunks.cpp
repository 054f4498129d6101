#include "tree/stored_chunks.h"

#include <algorithm>

#include "chunks/listing.h"
#include "chunks/stored_set.h"

namespace zarr::core {
namespace {

struct LoneChunk {
  LoneChunk(const Json& document, const std::optional<Shape>& index)
      : layout(from_caller([&] { return Layout(parse_array(document, {}), settings.max_chunk_bytes); })),
        team(choose_team(layout, settings)) {
    layout.chain();  // An unknown codec is the first thing to say.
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
  const ArraySnapshot snapshot = array.snapshot();
  try {
    get_key(array.hierarchy(), join_key(array.path(), chunk_key(array, index)), allocate);
  } catch (const Error& error) {
    if (error.kind() == Kind::not_found) snapshot.check_current();
    throw;
  }
  snapshot.check_current(ArrayWatch::Occasion::read);
}

void put_stored_chunk(Array& array, ShapeView index, Bytes encoded) {
  const ArraySnapshot snapshot = array.snapshot();
  array.with_error_context([&] { snapshot.layout->check_index(index); });
  snapshot.check_current();
  snapshot.require_room_for_chunk(index);
  snapshot.io->put_stored(snapshot, index, encoded);
}

std::vector<std::string> stored_chunk_keys(Array& array) {
  const ArraySnapshot snapshot = array.snapshot();
  std::vector<Shape> indices;
  visit_stored_chunks(snapshot, false, [&](const Shape& index, int64_t) { indices.push_back(index); });
  snapshot.check_current(ArrayWatch::Occasion::read);
  std::sort(indices.begin(), indices.end());

  std::vector<std::string> keys;
  keys.reserve(indices.size());
  for (const Shape& index : indices) keys.push_back(print_chunk_key(index, snapshot.key_style));
  return keys;
}

int64_t count_stored_elements(Array& array) {
  const ArraySnapshot snapshot = array.snapshot();
  ChunkSet chunks(snapshot.layout->grid.counts(snapshot.layout->metadata.shape));
  visit_stored_chunks(snapshot, false, [&](const Shape& index, int64_t) { chunks.insert(index); });
  std::atomic<int64_t> total{0};
  visit_stored_units(snapshot, chunks, [&](const Box& unit) { total += element_count(unit.count); });
  snapshot.check_current(ArrayWatch::Occasion::read);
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
