// Reading and writing for a process that has stored chunks to itself, while others on its cores have theirs.
#include "chunks/internal/state.h"

namespace zarr::core {
namespace {

MutableBytes memory_of(const ArraySnapshot& array, const OwnedBox& box) {
  return array.with_error_context([&]() -> MutableBytes {
    const DataType& type = array.layout->metadata.type;
    if (type.is_variable())
      throw Error(Kind::invalid_argument, "elements of the type ", type.name(), " have no fixed size");
    return {box.elements, byte_count(result_shape(box.query, array.layout->bounds()), type.size)};
  });
}

Team team_of_owner(const ArraySnapshot& array, Direction direction, size_t sharers) {
  array.chain();  // An owner without boxes fails like the others.
  return choose_team(array, {direction, share_of_threads(array.io->settings(), sharers)});
}

}  // namespace

// The chunks of an ordinary write may be another's to write next.
void ChunkIO::settle_shared_writes(const std::string& path) {
  std::atomic<bool>& may_wait = state_->history_of(path).shared_writes_may_wait;
  if (!may_wait.exchange(false)) return;
  try {
    settle(path);
  } catch (...) {
    may_wait = true;
    throw;
  }
}

void ChunkIO::write_owned(const ArraySnapshot& array, std::span<const OwnedBox> boxes, size_t sharers) {
  store_.require_writable(array.path);
  settle_shared_writes(array.path);
  refresh(array.path);
  // The other owners write the rest.
  ++state_->history_of(array.path).count;
  const Shape& shape = array.layout->metadata.shape;
  state_->note_written(array, [&] { return Box{Shape(shape.size()), shape}; });

  Team team = team_of_owner(array, Direction::write, sharers);
  array.check_writable();  // also without boxes, for the owners that were only told the metadata
  team.for_each(boxes.size(), [&](size_t i) {
    BufferInput input(std::nullopt, memory_of(array, boxes[i]));
    write(CheckedWrite(array, &boxes[i].query, input, {.is_exclusive = true, .team = &team}));
  });
}

void ChunkIO::read_owned(const ArraySnapshot& array, std::span<const OwnedBox> boxes, size_t sharers,
                         bool absent_is_fill) {
  settle_shared_writes(array.path);
  Team team = team_of_owner(array, Direction::read, sharers);
  if (boxes.empty()) array.check_current(ArrayWatch::Occasion::read);
  team.for_each(boxes.size(), [&](size_t i) {
    BufferDestination destination(std::nullopt, memory_of(array, boxes[i]));
    const auto bound = destination.bind(array.layout->metadata.type, boxes[i].query, array.layout->bounds());
    read(array, bound.selection, bound.memory,
         {.uses_cache = false, .absent_is_fill = absent_is_fill, .team = &team});
  });
}

}  // namespace zarr::core
