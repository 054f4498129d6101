#include "node/resize.h"

#include <set>

#include "base/key.h"
#include "node/write.h"

namespace zarr::core {
namespace {

// Beyond this many chunks, listing the stored ones is likely to be quicker than trying each.
constexpr double most_chunks_to_try = 10000;

// The chunks of `before` that have elements outside `kept`, and may be stored.
std::vector<Shape> chunks_to_cut(Array& array, const Layout& layout, const Shape& before, const Shape& kept,
                                 bool may_list) {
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
      visit_stored_chunks(array, layout, false, [&](const Shape& index, int64_t) {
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
void clear_outside(Array& array, const std::shared_ptr<const Layout>& layout, const Clearing& clearing,
                   bool may_list) {
  const Shape& before = clearing.before;
  const Shape& kept = clearing.kept;
  std::vector<Shape> straddling;
  std::vector<Shape> outside;
  for (Shape& index : chunks_to_cut(array, *layout, before, kept, may_list)) {
    (element_count(layout->grid.chunk_extent(index, kept)) > 0 ? straddling : outside)
        .push_back(std::move(index));
  }
  // Only these need the codecs, so they come first: an unknown one then stops us before any change.
  if (!straddling.empty()) {
    ChunkWork work(array, layout);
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
        update_chunk(work, work.key_of(index), patch, false);
      }
    });
  }
  const KeyStyle style = array.key_style(*layout);
  for (const Shape& index : outside)
    array.store().erase(join_key(array.path(), print_chunk_key(index, style)));
}

// Where a filter could not store the fill value past the edge, growing must store it now, or fail.
void clear_padding(Array& array, const std::shared_ptr<const Layout>& layout, const Shape& shape) {
  const Shape& before = layout->metadata.shape;
  Shape padded = before;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const GridAxis& cuts = layout->grid.axis(axis);
    if (shape[axis] > before[axis])
      padded[axis] = std::min(shape[axis], cuts.start(cuts.chunks_covering(before[axis])));
  }
  clear_outside(array, layout, {padded, before, shape}, true);
}

void store_shape(Array& array, const Layout& layout, const Shape& shape) {
  edit_document(array.store(), array.document_key(layout), [&](Json& document) {
    if (document.is_null()) throw Error(Kind::not_found, "the array no longer exists");
    set_shape(document, layout.metadata, shape);
    return true;
  });
  array.hierarchy().note_change(array.path());
}

// Another process may have changed the shape since this handle last looked.
std::shared_ptr<const Layout> current_layout(Array& array) {
  array.store().require_writable(array.path());
  array.reload();
  return array.layout();
}

KeyLock lock_shape(const Array& array) { return array.store().lock(array.path() + "//shape"); }

}  // namespace

void resize_array(Array& array, const Shape& shape) {
  const KeyLock lock = lock_shape(array);
  const auto layout = current_layout(array);
  const Shape& before = layout->metadata.shape;
  array.at([&] {
    require_same_rank(shape.size(), before.size());
    require_no_negative(shape);
  });
  Shape kept = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) kept[axis] = std::min(shape[axis], before[axis]);
  if (shape == before) return;
  // The chunks go first: after a failure or a kill the shape is still the old one, so trying again
  // finishes the job, and no later growth can uncover old data.
  if (kept != before)
    edit_document(array.store(), array.document_key(*layout),
                  [](Json&) { return false; });  // fails without a guard
  if (kept != shape && layout->has_chain() && !layout->chain().stores_fill())
    clear_padding(array, layout, shape);
  clear_outside(array, layout, {before, kept, shape}, true);
  store_shape(array, *layout, shape);
  if (kept != before) array.hierarchy().refresh_consolidated();  // it may trail the array, but never lead it
}

void append_to_array(Array& array, int64_t axis, int64_t length, Supply& supply) {
  const KeyLock lock = lock_shape(array);
  const auto layout = current_layout(array);
  const Shape& before = layout->metadata.shape;
  Shape after = before;
  ChunkWork work(array, layout);
  const auto values = array.at([&] {
    require_axis(axis, before.size());
    if (length < 0) throw Error(Kind::invalid_argument, "the length ", length, " is negative");
    after[axis] = checked_add(before[axis], length);
    Query added = Query::all(before.size());
    added.axes[axis] = Range{before[axis], length};
    return supply.bind(layout->metadata.type, added, {after, layout->metadata.dimension_names}, work.team);
  });
  try {
    write_selection(work, values, after);
    if (length > 0) store_shape(array, *layout, after);
  } catch (const Error&) {
    try {
      // The shape may have been stored although its store reported a failure.
      if (current_layout(array)->metadata.shape == before)
        clear_outside(array, layout, {after, before, before}, false);
    } catch (const Error&) {
      // The first failure is the one to report. The next append overwrites what is left.
    }
    throw;
  }
}

}  // namespace zarr::core
