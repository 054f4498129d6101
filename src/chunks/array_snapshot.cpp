#include "chunks/array_snapshot.h"

namespace zarr::core {

void ArraySnapshot::check_exists() const {
  if (skip_existence_check || store().traits().requests_in_flight > 0 || hierarchy->uses_consolidated())
    return;
  if (!store().contains(document_key())) store().fail(Kind::not_found, path, "the array no longer exists");
}

void ArraySnapshot::note_write() const {
  const auto& names = layout->metadata.dimension_names;
  if (names.size() == 1 && names[0] == name_of(path) && !takes_new_labels) hierarchy->note_label_write();
}

void ArraySnapshot::note_written(const Selection& selection) const {
  if (!notes_boxes()) return;
  if (auto box = dense_box(selection)) hierarchy->note_written_box(path, std::move(*box));
}

void ArraySnapshot::note_written_chunk(ShapeView index) const {
  if (!notes_boxes()) return;
  const Grid& grid = layout->grid;
  hierarchy->note_written_box(path,
                              {grid.chunk_start(index), grid.chunk_extent(index, layout->metadata.shape)});
}

void ArraySnapshot::require_fill_value() const {
  if (const std::string& fault = layout->metadata.fill_fault; !fault.empty())
    throw Error(Kind::corrupt, "the chunk is not stored, and nothing can stand in for it: ", fault);
}

void ArraySnapshot::require_readable_absence() const {
  require_fill_value();
  if (hierarchy->settings().missing_chunks_fail) fail_missing_chunk();
}

void ArraySnapshot::require_readable_absence(int64_t stored_chunks, int64_t all_chunks) const {
  if (stored_chunks >= all_chunks) return;
  const std::string absent =
      concat("only ", stored_chunks, " of its ", all_chunks, " chunks are stored, and ");
  if (const std::string& fault = layout->metadata.fill_fault; !fault.empty())
    store().fail(Kind::corrupt, path, absent, "nothing can stand in for the others: ", fault);
  if (hierarchy->settings().missing_chunks_fail)
    store().fail(Kind::not_found, path, absent, "the option missing_chunks is error");
}

}  // namespace zarr::core
