#include "node/array_view.h"

namespace zarr::core {

void visit_stored_chunks(const ArrayView& array, bool with_sizes,
                         FunctionRef<void(const Shape&, int64_t)> visit) {
  array.hierarchy->flush_chunks(array.path);
  const Shape counts = array.layout->grid.counts(array.layout->metadata.shape);
  array.store().walk(array.path, with_sizes, [&](const std::string& key, int64_t bytes) {
    const std::string_view name = relative_to(key, array.path);
    const auto index = parse_chunk_key(name, counts.size());
    if (index && print_chunk_key(*index, array.key_style) == name &&
        std::equal(index->begin(), index->end(), counts.begin(), std::less<>()))
      visit(*index, bytes);
  });
}

}  // namespace zarr::core
