#include "chunks/trim.h"

#include <set>

#include "chunks/internal/chunk_work.h"
#include "chunks/listing.h"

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
    if (doomed[i].is_folder) return array.store().erase_folder(doomed[i].name);
    array.store().erase(doomed[i].name);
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

}  // namespace

void clear_outside(const ArraySnapshot& array, const Clearing& clearing, bool may_list) {
  const auto& layout = array.layout;
  const Shape& before = clearing.before;
  const Shape& kept = clearing.kept;
  if (kept == before) return;
  array.io->settle(array.path);
  std::vector<Shape> straddling;
  std::vector<Shape> outside;
  for (Shape& index : chunks_to_cut(array, before, kept, may_list)) {
    auto& group = element_count(layout->grid.chunk_extent(index, kept)) > 0 ? straddling : outside;
    group.push_back(std::move(index));
  }
  // Only these need the codecs, so they come first: an unknown one then stops us before any change.
  if (!straddling.empty()) {
    Team team = choose_team(array, {Direction::write});
    const ChunkWork work(array, team);
    team.for_each(straddling.size(), [&](size_t number) {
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
        work.update_chunk(array.key_of(index), patch, [](Value* old) { return old != nullptr; });
      }
    });
  }
  for_each_node(array.store(), array.io->settings().threads, outside.size(),
                [&](size_t i) { array.store().erase(array.key_of(outside[i])); });
}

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

void clear_past_end(const ArraySnapshot& array, size_t axis, int64_t searched_length) {
  const Shape& kept = array.layout->metadata.shape;
  const GridAxis& cuts = array.layout->grid.axis(axis);
  const int64_t first = cuts.chunks_covering(kept[axis]);
  Shape padded = kept;
  padded[axis] = cuts.start(first);
  array.io->settle(array.path);
  clear_outside(array, {padded, kept, kept}, false);
  if (!array.store().traits().can_list)
    return erase_probed_from(array, axis, first, cuts.chunks_covering(searched_length));
  erase_listed_from(array, array.path, axis, first);
}

}  // namespace zarr::core
