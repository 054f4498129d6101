#include "chunks/array_snapshot.h"

#include "chunks/chunk_io.h"
#include "index/coverage.h"

namespace zarr::core {

Store& ArraySnapshot::store() const { return io->store(); }

int64_t ArraySnapshot::read_stored_length() const {
  const auto file = store().open(metadata_key());
  if (!file) throw Error(Kind::not_found, "the array no longer exists");
  const Shape shape = parse_field(Json::parse(as_text(file->whole())), "shape", parse_shape);
  require_rank(shape.size(), layout->metadata.rank());
  return shape[*growing_axis];
}

void ArraySnapshot::require_room(const Selection& selection) const {
  if (!watch || selection.count() == 0) return;
  watch->require_room([&] {
    Shape end;
    for (const Axis& axis : bounding_box(selection, layout->metadata.shape, 0).axes)
      end.push_back(axis.first + axis.count);
    return end;
  });
}

void ArraySnapshot::require_room_for_chunk(ShapeView index) const {
  if (watch)
    watch->require_room([&] {
      const Box box = layout->box_of_chunk(index);
      Shape end = box.start;
      for (size_t axis = 0; axis < end.size(); ++axis) end[axis] += box.count[axis];
      return end;
    });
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
