#include "tree/owned_boxes.h"

#include "base/platform.h"
#include "chunks/patch_chunk.h"
#include "index/split.h"
#include "chunks/checked_write.h"

namespace zarr::core {
namespace {

void store_unowned_writes(const ArraySnapshot& array) {
  if (!array.hierarchy->mark_unowned_writes(array.path, false)) return;
  try {
    array.hierarchy->flush_chunks(array.path);
  } catch (...) {
    array.hierarchy->mark_unowned_writes(array.path, true);
    throw;
  }
}

size_t bytes_of_box(const ArraySnapshot& array, const OwnedBox& box) {
  return array.with_error_context([&] {
    const DataType& type = array.layout->metadata.type;
    if (type.is_variable())
      throw Error(Kind::invalid_argument, "elements of the type ", type.name(), " have no fixed size");
    return byte_count(result_shape(box.query, array.layout->bounds()), type.size);
  });
}

// Calls visit(work, key, patch, the box's elements) for each stored chunk of each box, in parallel.
void visit_owned(const ArraySnapshot& array, std::span<const OwnedBox> boxes, size_t sharers,
                 Direction direction,
                 FunctionRef<void(ChunkWork&, const std::string&, const Patch&, Byte*)> visit) {
  const Layout& layout = *array.layout;
  const bool any_thread = ChunkWork(array).runs_on_any_thread();
  Team team(any_thread ? share_of_threads(array.hierarchy->settings(), sharers) : 1,
            any_thread ? array.hierarchy->lanes(layout.largest_chunk_bytes) : 0);
  ChunkWork work(array, direction, &team);
  if (direction == Direction::write && !boxes.empty()) work.array.check_exists();
  team.for_each(boxes.size(), [&](size_t i) {
    const Resolved resolved(boxes[i].query, layout.bounds(), layout.metadata.type.size,
                            bytes_of_box(array, boxes[i]), direction);
    const Split split(layout.grid, resolved.selection());
    for (size_t number = 0; number < split.size(); ++number) {
      const Shape index = split.index(number);
      visit(work, array.key_of(index),
            {layout.grid.chunk_shape(index),
             layout.grid.chunk_extent(index, layout.metadata.shape),
             split.part(number),
             {boxes[i].elements}},
            boxes[i].elements);
    }
  });
}

}  // namespace

size_t share_of_threads(const Settings& settings, size_t sharers) {
  return settings.threads == available_cores() ? std::max<size_t>(settings.threads / sharers, 1)
                                               : settings.threads;
}

void note_unowned_write(const ArraySnapshot& array) {
  if (array.hierarchy->delays_writes()) array.hierarchy->mark_unowned_writes(array.path, true);
}

void write_owned(Array& array, std::span<const OwnedBox> boxes, size_t sharers) {
  array.store().require_writable(array.path());
  ArraySnapshot snapshot = array.snapshot();
  store_unowned_writes(snapshot);
  array.hierarchy().cache().forget(snapshot.path);
  snapshot.guard = Guard::if_available;
  snapshot.note_written(
      Selection::whole(snapshot.layout->metadata.shape, 0));  // the other owners write the rest
  if (array.hierarchy().has_background()) {
    for (const OwnedBox& box : boxes) {
      BufferInput input(std::nullopt, {box.elements, bytes_of_box(snapshot, box)});
      write_array(snapshot, &box.query, input);
    }
    snapshot.hierarchy->mark_unowned_writes(snapshot.path, false);
    return;
  }
  const auto write = [&](ChunkWork& work, const std::string& key, const Patch& patch, Byte*) {
    if (patch.covers_all() || !patch.selection.covers(snapshot.final_extent(patch.shape, patch.extent)))
      return snapshot.hierarchy->write_buffer().write(work, key, patch);
    // No other writer can be appending to this edge chunk, so it is neither read nor locked.
    snapshot.hierarchy->write_buffer().discard(*snapshot.hierarchy, key);
    replace_chunk(work, key, patch);
  };
  visit_owned(snapshot, boxes, sharers, Direction::write, write);
  snapshot.note_write();
}

void read_owned(Array& array, std::span<const OwnedBox> boxes, size_t sharers, bool to_update) {
  array.hierarchy().background().wait();
  const ArraySnapshot snapshot = array.snapshot();
  store_unowned_writes(snapshot);
  std::atomic<bool> met_absent{false};
  const auto read = [&](ChunkWork& work, const std::string& key, const Patch& patch, Byte* elements) {
    Context context = work.context;
    context.missing_chunks_fail = context.missing_chunks_fail && !to_update;
    work.store.retry_if_replaced(key, [&] {
      if (snapshot.hierarchy->write_buffer().read(work, key, patch.selection, {elements})) return;
      if (const auto value = work.store.open(key, work.chain.first_read(patch.shape, patch.covers_extent())))
        return work.chain.read(*value, patch.shape, patch.selection, {elements}, context);
      snapshot.require_fill_value();
      met_absent = true;
      work.chain.read_absent(patch.selection, {elements}, context);
    });
  };
  visit_owned(snapshot, boxes, sharers, Direction::read, read);
  if (met_absent) snapshot.check_exists();
}

void flush_owned(Hierarchy& hierarchy, const std::string& folder) {
  if (hierarchy.delays_writes()) hierarchy.cache().forget(folder);
  hierarchy.flush_chunks(folder);
}

}  // namespace zarr::core
