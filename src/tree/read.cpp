#include "tree/read.h"

namespace zarr::core {
namespace {

// The memory from a result's first byte to its last. Empty if the result fills less than half of that.
MutableBytes filled_memory(const Bound<Target>& result, size_t stored_bytes) {
  if (result.layout.count() == 0) return {};
  const Converter* const converter = result.memory.converter;
  const auto element_bytes = static_cast<int64_t>(converter != nullptr ? converter->to_bytes : stored_bytes);
  int64_t begin = result.layout.offset;
  int64_t end = begin + element_bytes;
  for (const Axis& axis : result.layout.axes) (axis.stride < 0 ? begin : end) += axis.offset(axis.count - 1);
  if ((end - begin) / 2 > result.layout.count() * element_bytes) return {};
  return {result.memory.base + begin, result.memory.base + end};
}

}  // namespace

void read_array(Array& array, const Query* query, Destination& destination, const Progress& progress) {
  read_array(array.snapshot_for_reading(), query, destination, progress);
}

void read_array(const ArraySnapshot& array, const Query* query, Destination& destination,
                const Progress& progress) {
  read_array(array, query, destination, ReadPolicy{.progress = progress});
}

void read_array(const ArraySnapshot& array, const Query* query, Destination& destination, ReadPolicy policy) {
  const Layout& layout = *array.layout;
  const Query all = query == nullptr ? Query::all(layout.metadata.rank()) : Query();
  const auto bound = array.with_error_context([&] {
    layout.chain();  // An unknown codec is the first thing to say.
    return destination.bind(layout.metadata.type, query != nullptr ? *query : all, layout.bounds());
  });
  policy.fresh_memory = filled_memory(bound, layout.metadata.type.size);
  array.io->read(array, bound.selection, bound.memory, policy);
}

void read_chunk(Array& array, ShapeView index, Destination& destination) {
  const ArraySnapshot snapshot = array.snapshot_for_reading();
  const Layout& layout = *snapshot.layout;
  const auto bound = array.with_error_context([&] {
    layout.check_index(index);
    return destination.bind(layout.metadata.type, Query::all(index.size()),
                            {layout.grid.chunk_shape(index), {}});
  });
  snapshot.io->read_chunk(snapshot, Shape(index.begin(), index.end()), bound.selection, bound.memory,
                          {.fresh_memory = filled_memory(bound, layout.metadata.type.size)});
}

void read_fill_value(Array& array, Destination& destination) {
  const auto layout = array.layout();
  array.with_error_context([&] {
    const auto bound = destination.bind(layout->metadata.type, Query::all(0), {});
    fill_selection(layout->fill.bytes(), bound.selection, bound.memory);
  });
}

}  // namespace zarr::core
