#include "tree/resize.h"

#include "chunks/trim.h"

namespace zarr::core {

KeyLock lock_shape(const Array& array) { return array.store().lock(array.path() + "//shape"); }

ArraySnapshot snapshot_for_reshaping(Array& array) {
  array.store().require_writable(array.path());
  if (array.growing_axis())
    array.store().fail(Kind::invalid_argument, array.path(),
                       "its length is a dataset's, or was assumed, so this handle cannot change its shape");
  array.reload_after_commits();
  return array.snapshot();
}

Json store_shape(Array& array, const ArraySnapshot& snapshot, FunctionRef<Shape(Shape)> reshape) {
  Json stored;
  edit_metadata_file(array.store(), snapshot.metadata_key(), array.metadata_guard(), [&](Json& document) {
    if (document.is_null()) throw Error(Kind::not_found, "the array no longer exists");
    Shape before = parse_field(document, "shape", parse_shape);
    require_rank(before.size(), snapshot.layout->metadata.rank());
    set_shape(document, snapshot.layout->metadata, reshape(std::move(before)));
    const auto& edges = snapshot.layout->metadata.edges;
    // The lengths of a rectilinear grid can add up past what would open again.
    if (std::any_of(edges.begin(), edges.end(), [](const ChunkEdges& runs) { return runs.size() > 1; }))
      parse_array(document, Json::Object());
    stored = document;
    return true;
  });
  array.note_reshaped(stored);
  return stored;
}

void resize_array(Array& array, const Shape& shape) {
  const KeyLock lock = lock_shape(array);
  const ArraySnapshot snapshot = snapshot_for_reshaping(array);
  const Shape& before = snapshot.layout->metadata.shape;
  ConsolidatedMetadata& consolidated = array.hierarchy().consolidated();
  array.with_error_context([&] {
    require_same_rank(shape.size(), before.size());
    require_no_negative(shape);
  });
  Shape kept = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) kept[axis] = std::min(shape[axis], before[axis]);
  // The last try may have failed only after it had stored the shape.
  if (shape == before) return consolidated.note_change(array.path());
  // Where the shape cannot be stored for want of locks, this fails before any chunk is erased.
  if (kept != before)
    edit_metadata_file(array.store(), snapshot.metadata_key(), array.metadata_guard(),
                       [](Json&) { return false; });
  // The chunks go first: after a failure or a kill the shape is still the old one, so trying again
  // finishes the job, and no later growth can uncover old data.
  if (kept != shape && snapshot.layout->cannot_store_fill()) clear_padding(snapshot, shape);
  clear_outside(snapshot, {before, kept, shape}, true);
  store_shape(array, snapshot, [&](const Shape&) { return shape; });
  consolidated.note_change(array.path());
  // Consolidated metadata may give a smaller shape than the array has, but never a larger one.
  if (kept != before) consolidated.refresh();
}

}  // namespace zarr::core
