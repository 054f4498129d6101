#include "chunks/array_snapshot.h"

#include "chunks/chunk_io.h"

namespace zarr::core {

Store& ArraySnapshot::store() const { return io->store(); }

int64_t ArraySnapshot::read_stored_length() const {
  const auto file = store().open(metadata_key());
  if (!file) throw Error(Kind::not_found, "the array no longer exists");
  const Shape shape = parse_field(Json::parse(as_text(file->whole())), "shape", parse_shape);
  require_rank(shape.size(), layout->metadata.rank());
  return shape[*growing_axis];
}

void ArraySnapshot::check_exists() const {
  if (!skip_existence_check && !store().contains(metadata_key()))
    store().fail(Kind::not_found, path, "the array no longer exists");
}

void ArraySnapshot::require_fill_value() const {
  if (const std::string& fault = layout->metadata.fill_fault; !fault.empty())
    throw Error(Kind::corrupt, "the chunk is not stored, and nothing can stand in for it: ", fault);
}

void ArraySnapshot::require_readable_absence() const {
  require_fill_value();
  if (io->settings().missing_chunks_fail) fail_missing_chunk();
}

void ArraySnapshot::require_readable_absence(int64_t stored_chunks, int64_t all_chunks) const {
  if (stored_chunks >= all_chunks) return;
  const std::string absent =
      concat("only ", stored_chunks, " of its ", all_chunks, " chunks are stored, and ");
  if (const std::string& fault = layout->metadata.fill_fault; !fault.empty())
    store().fail(Kind::corrupt, path, absent, "nothing can stand in for the others: ", fault);
  if (io->settings().missing_chunks_fail)
    store().fail(Kind::not_found, path, absent, "the option missing_chunks is error");
}

}  // namespace zarr::core
