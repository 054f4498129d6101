#include "tree/resize.h"

#include "chunks/trim.h"
#include "tree/appender.h"
#include "tree/attributes.h"
#include "tree/outline.h"
#include "tree/reshape.h"

namespace zarr::core {
namespace {

// Nothing else tells the values that a worker has written past the end from those of a killed append.
std::string written_ahead_key(const Array& array) { return join_key(array.path(), written_ahead_name); }

bool is_datasets_dimension(const Array& array, const std::string& dimension) {
  // A handle that was given its metadata reads no other.
  if (array.follows() == Follow::only_its_own) return !dimension.empty();
  for (std::string group = array.path(); !group.empty() && !dimension.empty();) {
    group = std::string(parent_of(group));
    const auto record = find_outlined(array.store(), group);
    if (record && record->attributes.get(dimensions_attribute).get(dimension).get("grows") == true)
      return true;
  }
  return false;
}

void store_shape(Array& array, const ArraySnapshot& snapshot, const Shape& shape) {
  Json stored;
  edit_metadata_file(array.store(), snapshot.metadata_key(), array.metadata_guard(), [&](Json& document) {
    if (document.is_null()) throw Error(Kind::not_found, "the array no longer exists");
    reshape_document(document, *snapshot.layout, [&](const Shape&) { return shape; });
    stored = document;
    return true;
  });
  array.note_reshaped(std::move(stored));
}

}  // namespace

void mark_written_ahead(Array& array, size_t axis) {
  Store& store = array.store();
  const ArraySnapshot snapshot = array.snapshot();
  if (!store.traits().writable ||
      is_datasets_dimension(array, snapshot.layout->metadata.dimension_names[axis]))
    return;
  if (store.contains(snapshot.metadata_key()) && !store.contains(written_ahead_key(array)))
    store.put(written_ahead_key(array),
              as_bytes("Workers write past this array's end, so growing keeps that.\n"));
}

void lengthen_written_array(Array& array, const Shape& shape) {
  store_shape(array, array.snapshot(), shape);
  array.hierarchy().consolidated().note_change(array.path());
}

void resize_array(Array& array, const Shape& shape) {
  const KeyLock lock = lock_shape(array);
  require_reshapable(array);
  const auto claim = Appender::exclude_others(array);
  array.reload_after_commits();
  const ArraySnapshot snapshot = array.snapshot();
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
  const auto change = [&] {
    if (kept != shape && snapshot.layout->cannot_store_fill()) clear_padding(snapshot, shape);
    if (kept != shape && !array.store().contains(written_ahead_key(array)))
      clear_uncovered(snapshot, kept, shape);
    clear_outside(snapshot, {before, kept, shape}, true);
    store_shape(array, snapshot, shape);
  };
  // Consolidated metadata may give a smaller shape than the array has, but never a larger one.
  if (kept != before) return consolidated.withhold({array.path()}, Extent::node, change);
  change();
  consolidated.note_change(array.path());
}

}  // namespace zarr::core
