#include "node/array_view.h"

namespace zarr::core {

void ArrayView::require_fill_value() const {
  if (const std::string& fault = layout->metadata.fill_fault; !fault.empty())
    throw Error(Kind::corrupt, "the chunk is not stored, and nothing can stand in for it: ", fault);
}

void ArrayView::require_readable_absence(int64_t stored_chunks, int64_t all_chunks) const {
  if (stored_chunks >= all_chunks) return;
  const std::string absent =
      concat("only ", stored_chunks, " of its ", all_chunks, " chunks are stored, and ");
  if (const std::string& fault = layout->metadata.fill_fault; !fault.empty())
    store().fail(Kind::corrupt, path, absent, "nothing can stand in for the others: ", fault);
  if (hierarchy->settings().missing_chunks_fail)
    store().fail(Kind::not_found, path, absent, "the option missing_chunks is error");
}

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
