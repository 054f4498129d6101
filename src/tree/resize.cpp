#include "tree/resize.h"

#include <set>

#include "base/key.h"
#include "chunks/listing.h"
#include "chunks/patch_chunk.h"
#include "chunks/checked_write.h"

namespace zarr::core {
namespace {

// Beyond this many chunks, listing the stored ones is likely to be quicker than trying each.
constexpr double most_chunks_to_try = 10000;

// The chunks of `before` that have elements outside `kept`, and may be stored.
std::vector<Shape> chunks_to_cut(const ArraySnapshot& array, const Shape& before, const Shape& kept,
                                 bool may_list) {
  const Layout& layout = *array.layout;
  const Shape counts = layout.grid.counts(before);
  std::set<Shape> found;
  for (size_t axis = 0; axis < before.size(); ++axis) {
    if (kept[axis] == before[axis]) continue;
    const int64_t first = layout.grid.axis(axis).chunk_at(kept[axis]);
    Shape slab = counts;
    slab[axis] -= first;
    double size = 1;
    for (const int64_t length : slab) size *= static_cast<double>(length);
    if (size > most_chunks_to_try && may_list && array.store().traits().can_list) {
      visit_stored_chunks(array, false, [&](const Shape& index, int64_t) {
        if (index[axis] >= first) found.insert(index);
      });
      continue;
    }
    for (int64_t place = 0, total = element_count(slab); place < total; ++place) {
      Shape index = unflatten_index(place, slab);
      index[axis] += first;
      found.insert(std::move(index));
    }
  }
  return {found.begin(), found.end()};
}

struct Clearing {
  Shape before;   // what may hold other values
  Shape kept;     // what keeps them
  Shape visible;  // the array's shape afterwards
};

// Gives the elements that are not kept the fill value.
void clear_outside(const ArraySnapshot& array, const Clearing& clearing, bool may_list) {
  const auto& layout = array.layout;
  const Shape& before = clearing.before;
  const Shape& kept = clearing.kept;
  std::vector<Shape> straddling;
  std::vector<Shape> outside;
  for (Shape& index : chunks_to_cut(array, before, kept, may_list)) {
    (element_count(layout->grid.chunk_extent(index, kept)) > 0 ? straddling : outside)
        .push_back(std::move(index));
  }
  // Only these need the codecs, so they come first: an unknown one then stops us before any change.
  if (!straddling.empty()) {
    ChunkWork work(array);
    work.for_each(straddling.size(), {}, [&](size_t number) {
      const Shape& index = straddling[number];
      const Shape inside = layout->grid.chunk_extent(index, kept);
      Patch patch{layout->grid.chunk_shape(index),
                  layout->grid.chunk_extent(index, clearing.visible),
                  {},
                  {layout->fill.bytes().data()}};
      for (size_t axis = 0; axis < before.size(); ++axis) {
        if (kept[axis] == before[axis] || inside[axis] == patch.shape[axis]) continue;
        patch.selection = Selection::whole(patch.shape, 0);
        patch.selection.axes[axis].first = inside[axis];
        patch.selection.axes[axis].count -= inside[axis];
        update_chunk(work, array.key_of(index), patch, [](Value* old) { return old != nullptr; });
      }
    });
  }
  array.hierarchy->for_each_node(outside.size(),
                                 [&](size_t i) { array.store().erase(array.key_of(outside[i])); });
}

// Where a filter could not store the fill value past the edge, growing must store it now, or fail.
void clear_padding(const ArraySnapshot& array, const Shape& shape) {
  const Shape& before = array.layout->metadata.shape;
  Shape padded = before;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const GridAxis& cuts = array.layout->grid.axis(axis);
    if (shape[axis] > before[axis])
      padded[axis] = std::min(shape[axis], cuts.start(cuts.chunks_covering(before[axis])));
  }
  clear_outside(array, {padded, before, shape}, true);
}

// Lists no folder that holds only earlier chunks, so the cost does not follow what is kept.
void erase_listed_from(const ArraySnapshot& array, const std::string& folder, size_t axis, int64_t first) {
  const size_t rank = array.layout->metadata.rank();
  std::vector<Entry> doomed;
  for (const Entry& entry : array.store().list(folder)) {
    const std::string key = join_key(folder, entry.name);
    const std::string_view name = relative_to(key, array.path);
    const auto index = parse_chunk_key(name, entry.is_folder ? axis + 1 : rank);
    if (!index && entry.is_folder) erase_listed_from(array, key, axis, first);
    if (index && (*index)[axis] >= first) doomed.push_back({key, entry.is_folder});
  }
  array.store().for_each(doomed.size(), [&](size_t i) {
    doomed[i].is_folder ? array.store().erase_folder(doomed[i].name) : array.store().erase(doomed[i].name);
  });
}

void erase_probed_from(const ArraySnapshot& array, size_t axis, int64_t first, int64_t searched) {
  Shape slab = array.layout->grid.counts(array.layout->metadata.shape);
  slab[axis] = 1;
  bool found = true;
  for (int64_t chunk = first; found || chunk <= searched; ++chunk) {
    found = false;
    for (int64_t place = 0; place < element_count(slab); ++place) {
      Shape index = unflatten_index(place, slab);
      index[axis] = chunk;
      if (!array.store().contains(array.key_of(index))) continue;
      array.store().erase(array.key_of(index));
      found = true;
    }
  }
}

Json store_shape(Array& array, const ArraySnapshot& snapshot, FunctionRef<Shape(Shape)> reshape) {
  Json stored;
  edit_document(
      array.store(), snapshot.document_key(), array.hierarchy().metadata_guard(), [&](Json& document) {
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

void store_shape(Array& array, const ArraySnapshot& snapshot, const Shape& shape) {
  store_shape(array, snapshot, [&](const Shape&) { return shape; });
  array.hierarchy().note_change(array.path());
}

// Another process may have changed the shape since this handle last looked.
ArraySnapshot current_snapshot(Array& array) {
  array.store().require_writable(array.path());
  if (array.assumed())
    array.store().fail(Kind::invalid_argument, array.path(),
                       "its length is a dataset's, or was assumed, so this handle cannot change its shape");
  array.hierarchy().background().wait();
  array.reload();
  return array.snapshot();
}

KeyLock lock_shape(const Array& array) { return array.store().lock(array.path() + "//shape"); }

}  // namespace

void resize_array(Array& array, const Shape& shape) {
  const KeyLock lock = lock_shape(array);
  const ArraySnapshot snapshot = current_snapshot(array);
  const Shape& before = snapshot.layout->metadata.shape;
  array.with_error_context([&] {
    require_same_rank(shape.size(), before.size());
    require_no_negative(shape);
  });
  Shape kept = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) kept[axis] = std::min(shape[axis], before[axis]);
  // The last try may have failed only after it had stored the shape.
  if (shape == before) return array.hierarchy().note_change(array.path());
  const bool has_wrong_padding = kept != shape && snapshot.layout->cannot_store_fill();
  if (kept != before || has_wrong_padding) array.hierarchy().flush_chunks(array.path());
  // The chunks go first: after a failure or a kill the shape is still the old one, so trying again
  // finishes the job, and no later growth can uncover old data.
  if (kept != before)
    edit_document(array.store(), snapshot.document_key(), array.hierarchy().metadata_guard(),
                  [](Json&) { return false; });  // fails without a guard
  if (has_wrong_padding) clear_padding(snapshot, shape);
  clear_outside(snapshot, {before, kept, shape}, true);
  store_shape(array, snapshot, shape);
  if (kept != before) array.hierarchy().refresh_consolidated();  // it may trail the array, but never lead it
}

void append_to_array(Array& array, int64_t axis, int64_t length, WriteInput& input,
                     const std::optional<Query::Strides>& strides) {
  const KeyLock lock = lock_shape(array);
  const ArraySnapshot snapshot = current_snapshot(array);
  const ArrayMetadata& metadata = snapshot.layout->metadata;
  const Shape& before = metadata.shape;
  Shape after = before;
  ChunkWork work(snapshot);
  const auto values = array.with_error_context([&] {
    require_axis(axis, before.size());
    if (length < 0) throw Error(Kind::invalid_argument, "the length ", length, " is negative");
    after[axis] = checked_add(before[axis], length);
    Query added = Query::all(before.size());
    added.strides = strides;
    added.axes[axis] = Range{before[axis], length};
    return input.bind(metadata.type, added, {after, metadata.dimension_names}, work.team);
  });
  array.hierarchy().flush_chunks(array.path());
  bool has_tried_shape = false;
  try {
    write_selection(work, values, after, Route::direct);
    has_tried_shape = length > 0;
    if (has_tried_shape) store_shape(array, snapshot, after);
  } catch (...) {
    try {
      // The shape may have been stored all the same, and a caller that tries again would append twice.
      const Shape now = current_snapshot(array).layout->metadata.shape;
      const bool was_stored = has_tried_shape && now == after;
      if (was_stored) store_shape(array, snapshot, before);
      if (was_stored || now == before) clear_outside(snapshot, {after, before, before}, false);
    } catch (const std::exception&) {
      // The first failure is the one to report. The next append overwrites what is left.
    }
    throw;
  }
}

Json store_length(Array& array, const ArraySnapshot& snapshot, size_t axis, int64_t length,
                  FunctionRef<void(int64_t)> check) {
  return store_shape(array, snapshot, [&](Shape shape) {
    check(std::exchange(shape[axis], length));
    return shape;
  });
}

void clear_past_end(const ArraySnapshot& array, size_t axis, int64_t searched_length) {
  const Shape& kept = array.layout->metadata.shape;
  const GridAxis& cuts = array.layout->grid.axis(axis);
  const int64_t first = cuts.chunks_covering(kept[axis]);
  Shape padded = kept;
  padded[axis] = cuts.start(first);
  clear_outside(array, {padded, kept, kept}, false);
  array.store().traits().can_list
      ? erase_listed_from(array, array.path, axis, first)
      : erase_probed_from(array, axis, first, cuts.chunks_covering(searched_length));
}

}  // namespace zarr::core
