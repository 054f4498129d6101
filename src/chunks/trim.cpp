#include "chunks/trim.h"

#include <set>

#include "base/memory/strided_copy.h"
#include "chunks/internal/chunk_work.h"
#include "chunks/listing.h"
#include "chunks/open_chunk.h"
#include "chunks/stored_set.h"
#include "store/deletion.h"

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
    if (is_writers_name(name)) continue;
    const auto index = parse_chunk_key(name, entry.is_folder ? axis + 1 : rank);
    if (index && (*index)[axis] < first) continue;
    if (entry.is_folder && !(index && holds_only_zarr(array.store(), key))) {
      erase_listed_from(array, key, axis, first);
    } else if (index) {
      doomed.push_back({key, entry.is_folder});
    }
  }
  array.store().for_each(doomed.size(), [&](size_t i) {
    if (doomed[i].is_folder) return array.store().erase_folder(doomed[i].name, array.open.claim.get());
    array.store().erase(doomed[i].name, array.open.claim.get());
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
      array.store().erase(array.key_of(index), array.open.claim.get());
      found = true;
    }
  }
}

// Gives the fill value to what a stored chunk holds outside the kept part.
void clear_chunk(const ChunkWork& work, const Shape& index, const Clearing& clearing) {
  const Layout& layout = work.layout;
  const Shape inside = layout.grid.chunk_extent(index, clearing.kept);
  Patch patch = work.patch_of(index, {}, {layout.fill.bytes().data()});
  patch.extent = layout.grid.chunk_extent(index, clearing.visible);
  for (size_t axis = 0; axis < inside.size(); ++axis) {
    if (clearing.kept[axis] == clearing.before[axis] || inside[axis] == patch.shape[axis]) continue;
    patch.selection = Selection::whole(patch.shape, 0);
    patch.selection.axes[axis].first = inside[axis];
    patch.selection.axes[axis].count -= inside[axis];
    work.update_chunk(work.array.key_of(index), patch, [](Value* old) { return old != nullptr; });
  }
}

// Whether the array would show other values than the fill value in this chunk, outside `kept`.
bool shows_leftovers(const ChunkWork& work, const Shape& index, const Shape& kept) {
  const Layout& layout = work.layout;
  const Box old_part{Shape(index.size()), layout.grid.chunk_extent(index, kept)};
  bool found = false;
  work.array.io->with_chunk(work.array, index, work.team, [&](OpenChunk& chunk) {
    chunk.visit_units([&](const Box& unit) {
      for (const Box& part : subtract_boxes(chunk.inside_array(unit), std::span(&old_part, 1))) {
        if (found) return;
        chunk.read(part, [&](Bytes elements) {
          found = !all_equal(elements, layout.fill.bytes(), layout.metadata.type);
        });
      }
    });
  });
  return found;
}

// Where the store cannot list them, an append's chunks are found by beginning at the old edge.
void probe_layers(const ArraySnapshot& array, Box indices, size_t axis, ChunkSet& found) {
  const int64_t end = indices.start[axis] + std::exchange(indices.count[axis], 1);
  const long double layer_size = size_of_shape(indices.count);
  if (layer_size > 100 * most_chunks_to_try) return;
  for (long double in_vain = 0; indices.start[axis] < end && in_vain < most_chunks_to_try;
       ++indices.start[axis]) {
    const int64_t before = found.size();
    visit_box(indices, [&](const Shape& index) {
      if (array.store().contains(array.key_of(index))) found.insert(index);
    });
    in_vain = found.size() > before ? 0 : in_vain + layer_size;
  }
}

// The chunks that have elements outside `kept`, and may be stored. The cost follows their number.
ChunkSet chunks_to_uncover(const ArraySnapshot& array, const Shape& kept) {
  const Layout& layout = *array.layout;
  const Shape counts = layout.grid.counts(layout.metadata.shape);
  Box unchanged{Shape(counts.size()), counts};
  for (size_t axis = 0; axis < counts.size(); ++axis) {
    if (kept[axis] < layout.metadata.shape[axis])
      unchanged.count[axis] = layout.grid.axis(axis).chunk_at(kept[axis]);
  }
  const std::vector<Box> slabs = subtract_boxes({unchanged.start, counts}, std::span(&unchanged, 1));
  long double added = 0;
  for (const Box& slab : slabs) added += size_of_shape(slab.count);
  // One request lists about as many keys as this, for the price of trying one.
  const StoreTraits& traits = array.store().traits();
  const long double listed_per_try = traits.requests_in_flight > 0 ? 256 : 2;
  const bool is_listing_cheaper = added > 16 && size_of_shape(unchanged.count) < added * listed_per_try;

  ChunkSet found(counts);
  if (traits.can_list && (is_listing_cheaper || added > 100 * most_chunks_to_try)) {
    visit_stored_chunks(array, false, [&](const Shape& index, int64_t) {
      if (!std::equal(index.begin(), index.end(), unchanged.count.begin(), std::less<>()))
        found.insert(index);
    });
    return found;
  }
  for (const Box& slab : slabs) {
    if (traits.can_list || added <= most_chunks_to_try) {
      found.insert(slab);
      continue;
    }
    size_t axis = 0;
    while (slab.start[axis] < unchanged.count[axis] && axis + 1 < counts.size()) ++axis;
    probe_layers(array, slab, axis, found);
  }
  return found;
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
    team.for_each(straddling.size(), [&](size_t i) { clear_chunk(work, straddling[i], clearing); });
  }
  for_each_node(array.store(), array.io->settings().threads, outside.size(),
                [&](size_t i) { array.store().erase(array.key_of(outside[i]), array.open.claim.get()); });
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

void clear_uncovered(ArraySnapshot array, const Shape& kept, const Shape& shape) {
  if (size_of_shape(shape) == 0) return;
  array.layout = std::make_shared<const Layout>(*array.layout, shape);
  array.io->settle(array.path);
  Store& store = array.store();
  Team team = choose_team(array, {Direction::write});
  const auto clear = [&](const Shape& index) {
    if (size_of_shape(array.layout->grid.chunk_extent(index, kept)) == 0) {
      if (store.contains(array.key_of(index))) store.erase(array.key_of(index));
      return;
    }
    // A chunk that cannot be decoded shows nothing, so it does not keep the array from growing.
    if (!array.layout->has_chain()) return;
    const ChunkWork work(array, team);
    try {
      if (shows_leftovers(work, index, kept)) clear_chunk(work, index, {shape, kept, shape});
    } catch (const Error& error) {
      if (error.kind() != Kind::corrupt) throw;
    }
  };
  in_batches(chunks_to_uncover(array, kept), 4096, [&](const std::vector<Shape>& chunks) {
    team.for_each(chunks.size(), [&](size_t i) { clear(chunks[i]); });
  });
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
