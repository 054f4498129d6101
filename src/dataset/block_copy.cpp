#include "dataset/block_copy.h"

#include "base/size_text.h"
#include "chunks/open_chunk.h"
#include "chunks/stored_set.h"
#include "index/transfer.h"

namespace zarr::core {
namespace {

constexpr size_t default_block_memory = size_t{1} << 30;

bool has_same_fill(const VariablePart& from, const VariablePart& to) {
  return from.encoding.stores_alike(to.encoding) &&
         from.array.layout->metadata.absent_element() == to.array.layout->metadata.absent_element();
}

// Whether the grids line up, and the same stored bytes mean the same in both.
bool have_like_chunks(const VariablePart& from, const VariablePart& to) {
  const Layout& one = *from.array.layout;
  const Layout& other = *to.array.layout;
  const Shape chunk = other.stored_shape(0);
  if (from.added_axis || one.stored_shape(0) != chunk || !has_same_fill(from, to) ||
      one.metadata.type != other.metadata.type ||
      one.metadata.type.big_endian != other.metadata.type.big_endian ||
      print_codec_list(one.codecs()) != print_codec_list(other.codecs()))
    return false;
  for (size_t axis = 0; axis < chunk.size(); ++axis) {
    if (chunk[axis] == 0 || (from.window.start[axis] - to.window.start[axis]) % chunk[axis] != 0)
      return false;
  }
  return true;
}

// A part of the `elements` of a box, in C order.
Bytes cut_from(const Box& box, Bytes elements, const Box& part, size_t element_bytes, Buffer& room) {
  if (part.count == box.count) return elements;
  Box inside = part;
  for (size_t axis = 0; axis < box.start.size(); ++axis) inside.start[axis] -= box.start[axis];
  room = Buffer(byte_count(part.count, element_bytes));
  copy_out(elements.data(), box.count, element_bytes, select_box(inside, element_bytes), {room.data()});
  return room.span();
}

}  // namespace

BlockCopy::BlockCopy(VariablePart from, VariablePart to, const BlockLimits& limits, bool compares)
    : from_(std::move(from)),
      to_(std::move(to)),
      chunks_{to_.array.layout->grid, to_.window},
      has_twins_(have_like_chunks(from_, to_)),
      block_(to_.dimensions.size(), 1) {
  from_.array.chain();
  to_.array.chain();
  plan(limits, compares);
}

void BlockCopy::plan(const BlockLimits& limits, bool compares) {
  const Layout& target = *to_.array.layout;
  const Shape chunk = target.largest_shape();
  Shape unit = from_.array.layout->largest_unit();
  if (from_.added_axis) unit.insert(unit.begin() + *from_.added_axis, 1);
  const size_t from_bytes = from_.encoding.type().size;
  const size_t to_bytes = to_.encoding.type().size;
  const size_t element_bytes =
      to_bytes * (compares ? 2 : 1) + (from_.encoding.stores_alike(to_.encoding) ? 0 : from_bytes);
  const auto bytes_of = [&](const Shape& block) {
    Shape lengths = to_.window.count;
    Shape shard = target.metadata.shape;
    for (size_t axis = 0; axis < block.size(); ++axis) {
      lengths[axis] = std::min(lengths[axis], block[axis] * chunk[axis]);
      shard[axis] = std::min(shard[axis], chunk[axis]);
    }
    // A shard is also held as stored bytes until all of it is encoded.
    return byte_count(lengths, element_bytes) +
           (target.has_inner_chunks() ? byte_count(shard, to_bytes) : 0) + 1;
  };
  // A chunk is gathered, and each codec holds its input and its output.
  const size_t scratch =
      3 * std::max(byte_count(unit, from_bytes), byte_count(target.largest_unit(), to_bytes));
  least_memory_ = bytes_of(block_) + scratch;
  max_memory_ = limits.max_memory.value_or(std::max(default_block_memory, least_memory_));
  if (max_memory_ < least_memory_)
    to_.array.store().fail(Kind::limit, to_.array.path, "max_memory of ", size_text(max_memory_),
                           " is too small for its chunks; the least that would do is ",
                           divide_up<size_t>(least_memory_, 1 << 10), 'K');
  const size_t useful = std::max({limits.threads, from_.array.store().traits().requests_in_flight,
                                  to_.array.store().traits().requests_in_flight});
  lanes_ = std::min(useful, 1 + (max_memory_ - least_memory_) / 2 / std::max<size_t>(scratch, 1));
  threads_ = std::min(limits.threads, lanes_);
  // A block that covers the source's chunks spares decoding them again and again.
  const size_t room = max_memory_ - lanes_ * scratch;
  for (size_t axis = block_.size(); axis-- > 0 && !has_twins_;) {
    int64_t& count = block_[axis] = divide_up(unit[axis], chunk[axis]);
    while (count > 1 && bytes_of(block_) > room) count = divide_up<int64_t>(count, 2);
  }
  blocks_at_once_ = std::clamp<size_t>(room / bytes_of(block_), 1, lanes_);
}

bool BlockCopy::is_small() const {
  constexpr int64_t small_bytes = 1 << 20;
  const auto is_shareable = [](const ArraySnapshot& array) {
    return array.store().traits().any_thread && array.layout->runs_on_any_thread();
  };
  return to_.bytes() <= small_bytes && is_shareable(from_.array) && is_shareable(to_.array) &&
         (least_memory_ + 4 * to_.bytes()) * to_.array.store().traits().requests_in_flight <= max_memory_;
}

ChunkSet BlockCopy::all_chunks() const {
  ChunkSet all(chunks_.counts());
  if (to_.bytes() > 0) to_.array.with_error_context([&] { all.insert(chunks_.all_chunks()); });
  return all;
}

void BlockCopy::for_each_block(const ChunkSet& wanted, Task task) const {
  if (wanted.empty()) return;
  const Box touched = chunks_.all_chunks();
  const Tiling each{Grid::regular(Shape(block_.size(), 1)), touched};
  const Tiling blocks{Grid::regular(block_), {Shape(block_.size()), touched.count}};
  Team team = choose_team(std::array{&from_.array, &to_.array},
                          {.direction = Direction::write,
                           .threads = threads_,
                           .chunks_in_flight = lanes_,
                           .spare_bytes = std::min(max_memory_ / 8 / lanes_, most_spare_bytes)});
  const auto run = [&](Lane& lane, const Shape& block) {
    const Box indices = blocks.box_of(block);
    std::vector<Shape> chosen;
    std::optional<Box> around;
    visit_box({moved_by(indices.start, touched.start), indices.count}, [&](const Shape& index) {
      if (wanted.contains(index)) include_box(around, chunks_.box_of(chosen.emplace_back(index)));
    });
    if (around) task(lane, *around, chosen);
  };
  in_batches(overlapping(wanted, each, blocks), 4096, [&](const std::vector<Shape>& batch) {
    std::atomic<size_t> next{0};
    team.for_each(std::min(blocks_at_once_, batch.size()), [&](size_t) {
      Lane lane{team};
      try {
        for (size_t i = next++; i < batch.size(); i = next++) run(lane, batch[i]);
      } catch (...) {
        next = batch.size();
        throw;
      }
    });
  });
}

Bytes BlockCopy::read_source(Lane& lane, const Box& box) const {
  return to_.array.with_error_context(
      [&] { return lane.source.read_as(from_, box, to_.encoding, lane.team); });
}

std::optional<Shape> BlockCopy::twin_of(const Shape& index) const {
  if (!has_twins_) return std::nullopt;
  const Layout& source = *from_.array.layout;
  const Layout& target = *to_.array.layout;
  const Box box = chunks_.box_of(index);
  const Shape chunk = target.largest_shape();
  Shape twin = moved_by(box.start, from_.window.start);
  for (size_t axis = 0; axis < twin.size(); ++axis) {
    const bool is_at_both_ends =
        twin[axis] % chunk[axis] == 0 && twin[axis] + box.count[axis] == source.metadata.shape[axis] &&
        to_.window.start[axis] + box.start[axis] + box.count[axis] == target.metadata.shape[axis];
    // Past the end of an axis that grows, a chunk may hold what was never committed.
    const bool may_grow = to_.array.growing_axis == axis || source.chain().grows_in_place();
    if (box.count[axis] != chunk[axis] && (may_grow || !is_at_both_ends)) return std::nullopt;
    twin[axis] /= chunk[axis];
  }
  return twin;
}

bool BlockCopy::has_bytes_of_twin(const Shape& index) const {
  const auto twin = twin_of(index);
  bool is_same = false;
  if (!twin) return false;
  from_.array.io->with_stored(from_.array.key_of(*twin), {}, [&](Value& theirs) {
    to_.array.io->with_stored(to_.array.key_of(index), {}, [&](Value& ours) {
      is_same = ours.size() == theirs.size() && as_text(ours.whole()) == as_text(theirs.whole());
    });
  });
  return is_same;
}

// It is decoded all the same, which costs little beside encoding, so that no damage comes along.
bool BlockCopy::copy_twin(const Shape& index, Team& team) const {
  const auto twin = twin_of(index);
  return twin && from_.array.io->with_stored(from_.array.key_of(*twin), {}, [&](Value& value) {
    const Bytes stored = value.whole();
    OpenChunk chunk(from_.array, *twin, value, {team, from_.array.io->settings().max_chunk_bytes});
    chunk.for_each_tile([&](const Box& tile) { chunk.read(tile, [](Bytes) {}); });
    to_.array.io->put_stored(to_.array, index, stored);
  });
}

void BlockCopy::rehearse() const {
  if (from_.encoding.stores_alike(to_.encoding)) return;
  for_each_block(all_chunks(),
                 [&](Lane& lane, const Box& box, const std::vector<Shape>&) { read_source(lane, box); });
}

ChunkSet BlockCopy::find_changed(Meter& meter) const {
  ChunkSet changed(chunks_.counts());
  if (to_.bytes() == 0) return changed;
  const ChunkSet stored = find_stored_chunks(to_.array, to_.window).chunks;
  // Where neither has a chunk, there is nothing to read.
  ChunkSet suspects = has_same_fill(from_, to_) ? stored : all_chunks();
  overlapping(find_stored_chunks(from_.array, from_.window).chunks, {from_.array.layout->grid, from_.window},
              chunks_)
      .for_each([&](const Shape& index) { suspects.insert(index); });

  const size_t element_bytes = to_.encoding.type().size;
  Mutex mutex;
  for_each_block(suspects, [&](Lane& lane, const Box& box, const std::vector<Shape>& indices) {
    meter.add(static_cast<int64_t>(byte_count(box.count, element_bytes)));
    if (has_bytes_of_twin(indices[0])) return;
    const Bytes wanted = read_source(lane, box);
    lane.team.for_each(indices.size(), [&](size_t i) {
      const Box part = chunks_.box_of(indices[i]);
      Block own;
      Block& held = indices.size() == 1 ? lane.target : own;
      Buffer room;
      const auto is_same = [&] {
        return is_stored_form(to_, part, held.read(to_, part, lane.team),
                              cut_from(box, wanted, part, element_bytes, room), lane.team);
      };
      if (unless_refused(is_same, Kind::corrupt).value_or(false)) return;
      const std::lock_guard lock(mutex);
      changed.insert(indices[i]);
    });
  });
  return changed;
}

void BlockCopy::write(const ChunkSet& wanted, Meter& meter) const {
  for_each_block(wanted, [&](Lane& lane, const Box& box, const std::vector<Shape>& indices) {
    const bool is_copied = copy_twin(indices[0], lane.team);
    const Bytes elements = is_copied ? Bytes() : read_source(lane, box);
    lane.team.for_each(indices.size(), [&](size_t i) {
      const Box part = chunks_.box_of(indices[i]);
      if (!is_copied) write_block(to_, box, elements, part, lane.team);
      meter.add(static_cast<int64_t>(byte_count(part.count, to_.encoding.type().size)));
    });
  });
}

void BlockCopy::write_all(Meter& meter) const { write(all_chunks(), meter); }

void for_each_copy(Store& target, std::span<const BlockCopy> copies, FunctionRef<void(size_t)> task) {
  std::vector<size_t> small;
  for (size_t i = 0; i < copies.size(); ++i) {
    if (target.traits().requests_in_flight > 0 && copies[i].is_small()) {
      small.push_back(i);
    } else {
      task(i);
    }
  }
  target.for_each(small.size(), [&](size_t i) { task(small[i]); });
}

}  // namespace zarr::core
