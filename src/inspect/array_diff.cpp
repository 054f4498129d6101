#include "inspect/array_diff.h"

#include "chunks/stored_set.h"
#include "codec/codec_text.h"
#include "copy/copy.h"
#include "store/local/folder.h"
#include "store/open.h"

namespace zarr::core {
namespace {

constexpr size_t default_diff_bytes = size_t{256} << 20;
// Blocks that are this much smaller than two tiles need decode each chunk so often that a copy is quicker.
constexpr size_t most_shrinking = 32;
// Strings are taken to be about this long.
constexpr size_t guessed_text_bytes = 48;

Box common_window(const Layout& first, const Layout& second) {
  Box window{Shape(first.metadata.rank()), first.metadata.shape};
  for (size_t axis = 0; axis < window.count.size(); ++axis)
    window.count[axis] = std::min(window.count[axis], second.metadata.shape[axis]);
  return window;
}

Shape cut_to(Shape shape, const Box& window) {
  for (size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] = std::clamp<int64_t>(window.count[axis], 1, shape[axis]);
  return shape;
}

// The values of a box.
struct BoxValues {
  BoxValues(const ListedArray& array, const Box& box, Team& team)
      : elements(byte_count(box.count, array.snapshot.layout->metadata.type.size)) {
    const Layout& layout = *array.snapshot.layout;
    const StringKeeper keeper(text);
    const KnownChunks known{array.chunks, layout.fill.bytes()};
    array.snapshot.io->read(array.snapshot, select_box(box, layout.metadata.type.size),
                            {elements.data(), layout.metadata.type.is_variable() ? &keeper : nullptr},
                            {.known = &known, .team = &team});
  }

  Buffer elements;
  Arena text;
};

// The first index of `outer`, in C order, that is not in `inner`.
std::optional<Shape> first_outside(const Box& outer, const Box& inner) {
  Shape index = outer.start;
  if (inner.start != outer.start) return index;
  for (size_t axis = index.size(); axis-- > 0;) {
    if (inner.count[axis] == outer.count[axis]) continue;
    index[axis] += inner.count[axis];
    return index;
  }
  return std::nullopt;
}

// The start of the first block that is not in the set.
std::optional<Shape> first_absent(const ChunkSet& blocks, const Tiling& tiling) {
  const int64_t all = capped(size_of_shape(blocks.counts()));
  for (int64_t place = 0; place < all; ++place) {
    const Shape index = unflatten_index(place, blocks.counts());
    if (!blocks.contains(index)) return tiling.box_of(index).start;
  }
  return std::nullopt;
}

}  // namespace

void ValueDifferences::merge(ValueDifferences other) {
  count += other.count;
  tolerated += other.tolerated;
  if (other.first && (!first || other.first->index < first->index)) first = std::move(other.first);
  if (!other.largest || other.distance < distance) return;
  if (largest && other.distance == distance && largest->index < other.largest->index) return;
  largest = std::move(other.largest);
  distance = other.distance;
}

ArrayDiff::Side::Side(SelectedArray array, const Box& window, Meter& meter)
    : part(std::move(array)),
      listed(part.snapshot, meter),
      tiling{listed.snapshot.layout->unit_grid(), window},
      units(find_stored_units(listed.snapshot, window, listed.chunks)),
      tile(cut_to(tile_shape(listed.snapshot), window)) {
  listed.require_readable_absence(listed.chunks.size());
  units.for_each([&](const Shape& index) { stored_count += size_of_shape(tiling.box_of(index).count); });
}

ArrayDiff::ArrayDiff(const std::array<SelectedArray, 2>& arrays, std::unique_ptr<ValueComparer> comparer,
                     const Inspection& inspection, Meter& meter)
    : inspection_(inspection),
      comparer_(std::move(comparer)),
      budget_(inspection.max_memory.value_or(default_diff_bytes)),
      window_(common_window(*arrays[0].snapshot.layout, *arrays[1].snapshot.layout)) {
  if (compared_count() == 0) return;
  for (const SelectedArray& array : arrays) sides_.emplace_back(array, window_, meter);
  // Where both are sparse, a copy into opposed chunks could be far larger than all that is stored.
  const bool is_dense = 4 * (sides_[0].stored_count + sides_[1].stored_count) >= compared_count();
  needs_copy_ = is_dense && block_bytes(common_block()) / most_shrinking > most_block_bytes();
}

int64_t ArrayDiff::bytes() const { return capped(stored_bytes() * (needs_copy_ ? 2 : 1)); }

long double ArrayDiff::stored_bytes() const {
  long double bytes = 0;
  for (const Side& side : sides_)
    bytes += side.stored_count * static_cast<long double>(side.listed.snapshot.layout->metadata.type.size);
  return bytes;
}

size_t ArrayDiff::block_bytes(const Shape& block) const {
  size_t pair_bytes = 0;
  for (const Side& side : sides_) {
    const DataType& type = side.listed.snapshot.layout->metadata.type;
    pair_bytes += type.size + (type.is_variable() ? guessed_text_bytes : 0);
  }
  return capped(size_of_shape(block) * static_cast<long double>(pair_bytes));
}

// Half of the budget is left for decoding.
size_t ArrayDiff::most_block_bytes() const {
  return std::max({budget_ / 2, block_bytes(sides_[0].tile), block_bytes(sides_[1].tile)});
}

// The least that holds a tile of each side.
Shape ArrayDiff::common_block() const {
  Shape block = sides_[0].tile;
  for (size_t axis = 0; axis < block.size(); ++axis)
    block[axis] = std::max(block[axis], sides_[1].tile[axis]);
  return block;
}

// If the common block is too large it is halved, across each side's tiles in turn, so that both are decoded
// about equally often.
Shape ArrayDiff::choose_block() const {
  const Shape& a = sides_[0].tile;
  const Shape& b = sides_[1].tile;
  Shape block = common_block();
  for (size_t spared = 0; block_bytes(block) > most_block_bytes(); spared = 1 - spared) {
    const Shape& tile = sides_[spared].tile;
    const size_t axis =
        std::mismatch(block.begin(), block.end(), tile.begin(), std::less_equal<>()).first - block.begin();
    if (axis < block.size())
      block[axis] = divide_up(divide_up(block[axis], tile[axis]), int64_t{2}) * tile[axis];
  }
  // Where the grids do not line up, longer blocks cut fewer units.
  for (size_t axis = 0; axis < block.size(); ++axis) {
    const bool cuts_units = block[axis] % a[axis] != 0 || block[axis] % b[axis] != 0;
    if (cuts_units && block[axis] < window_.count[axis] && block_bytes(block) <= most_block_bytes() / 16)
      block[axis] = std::min(4 * block[axis], window_.count[axis]);
  }
  return block;
}

// Replaces the first side by a copy in the second's chunks.
void ArrayDiff::rechunk(const std::string& folder, Meter& meter) {
  Side& from = sides_[0];
  const Side& to = sides_[1];
  Settings settings;
  settings.sole_writer = true;
  settings.threads = from.part.hierarchy->settings().threads;
  settings.max_chunk_bytes = std::max(from.part.hierarchy->settings().max_chunk_bytes,
                                      to.part.hierarchy->settings().max_chunk_bytes);
  CopyRequest request{
      .source = from.part.hierarchy,
      .source_path = from.listed.snapshot.path,
      .target = std::make_shared<Hierarchy>(open_store(folder, Mode::update, settings), settings)};
  if (from.part.view) request.cuts[std::string(parent_of(request.source_path))] = from.part.cut;
  request.chunks.placed = to.tile;
  request.keep_shards = false;
  request.codecs = parse_codec_text("blosc:cname=lz4");
  const size_t largest = std::max(block_bytes(from.tile), block_bytes(to.tile));
  request.max_memory = std::max(budget_, 8 * largest + (size_t{4} << 20));
  const long double share = stored_bytes();
  int64_t metered = 0;
  request.progress = [&](int64_t done, int64_t total) {
    const int64_t now = capped(share * static_cast<long double>(done) /
                               static_cast<long double>(std::max<int64_t>(total, 1)));
    meter.add(now - std::exchange(metered, now));
  };
  run_copy(request);
  Array copy(request.target, "");
  from = Side({copy, {}}, window_, meter);
}

ValueDifferences ArrayDiff::run(Meter& meter) {
  if (sides_.empty()) return {};
  const long double share = stored_bytes();
  if (!needs_copy_) return compare_blocks(meter, share);
  const TemporaryFolder folder(inspection_.temporary);
  rechunk(folder.path(), meter);
  return compare_blocks(meter, share);
}

// The meter gets `bytes` in all.
ValueDifferences ArrayDiff::compare_blocks(Meter& meter, long double bytes) const {
  const Shape block = choose_block();
  const Tiling tiling{Grid::regular(block), window_};
  ChunkSet blocks = overlapping(sides_[0].units, sides_[0].tiling, tiling);
  overlapping(sides_[1].units, sides_[1].tiling, tiling).for_each([&](const Shape& index) {
    blocks.insert(index);
  });

  size_t lanes = 0;
  for (const Side& side : sides_)
    lanes = std::max(lanes, std::min(side.part.hierarchy->store().traits().requests_in_flight,
                                     budget_ / 2 / block_bytes(side.tile)));
  const ArraySnapshot& first = sides_[0].listed.snapshot;
  const ArraySnapshot& second = sides_[1].listed.snapshot;
  first.chain();
  second.chain();
  const size_t threads = inspection_.hierarchy->settings().threads;
  Team team = choose_team(std::array{&first, &second}, {.threads = threads, .chunks_in_flight = lanes});

  Mutex mutex;
  ValueDifferences all;
  long double unread = compared_count();
  std::optional<Shape> first_unread = first_absent(blocks, tiling);
  const int64_t share = capped(bytes / static_cast<long double>(std::max<int64_t>(blocks.size(), 1)));
  // Each thread holds one block, so only large blocks need to be counted.
  const size_t fitting = std::max<size_t>(1, budget_ / 2 / block_bytes(block));
  in_batches(blocks, fitting >= std::max(threads, lanes) ? 16384 : fitting,
             [&](const std::vector<Shape>& batch) {
               team.for_each(batch.size(), [&](size_t i) {
                 const Box whole = tiling.box_of(batch[i]);
                 const Box part = stored_part(whole).value_or(whole);
                 ValueDifferences found = compare_box(part, team);
                 const auto outside = first_outside(whole, part);
                 meter.add(share);
                 const std::lock_guard lock(mutex);
                 all.merge(std::move(found));
                 unread -= size_of_shape(part.count);
                 if (outside && (!first_unread || *outside < *first_unread)) first_unread = outside;
               });
             });
  first.check_current();
  second.check_current();
  all.merge(compare_fill(first_unread, unread));
  return all;
}

// The least box that holds what either side has stored in a block.
std::optional<Box> ArrayDiff::stored_part(const Box& block) const {
  std::optional<Box> bounds;
  for (const Side& side : sides_) {
    visit_box(side.tiling.chunks_touching(block), [&](const Shape& index) {
      if (side.units.contains(index)) include_box(bounds, side.tiling.box_of(index));
    });
  }
  for (size_t axis = 0; bounds && axis < block.start.size(); ++axis) {
    const int64_t end =
        std::min(bounds->start[axis] + bounds->count[axis], block.start[axis] + block.count[axis]);
    bounds->start[axis] = std::max(bounds->start[axis], block.start[axis]);
    bounds->count[axis] = end - bounds->start[axis];
  }
  return bounds;
}

ValueDifferences ArrayDiff::compare_box(const Box& box, Team& team) const {
  const BoxValues first(sides_[0].listed, box, team);
  const BoxValues second(sides_[1].listed, box, team);
  constexpr size_t run_length = size_t{1} << 18;
  const auto count = static_cast<size_t>(element_count(box.count));
  std::vector<ValueDifferences> runs(divide_up(count, run_length));
  team.for_each(runs.size(), [&](size_t run) {
    const size_t begin = run * run_length;
    const auto element = [&](size_t side, size_t i) {
      return (side == 0 ? first : second).elements.data() +
             (begin + i) * sides_[side].listed.snapshot.layout->metadata.type.size;
    };
    const auto place = [&](size_t i) {
      return ValueDifferences::Place{
          moved_by(unflatten_index(static_cast<int64_t>(begin + i), box.count), box.start),
          {comparer_->text(0, element(0, i)), comparer_->text(1, element(1, i))}};
    };
    const RunDifferences found =
        comparer_->compare(element(0, 0), element(1, 0), std::min(run_length, count - begin));
    runs[run] = {static_cast<long double>(found.count), static_cast<long double>(found.tolerated),
                 found.count > 0 ? std::optional(place(found.first)) : std::nullopt,
                 found.largest ? std::optional(place(*found.largest)) : std::nullopt, found.distance};
  });
  ValueDifferences all;
  for (ValueDifferences& run : runs) all.merge(std::move(run));
  return all;
}

// For the `count` elements that neither side has stored, of which the first is at `index`.
ValueDifferences ArrayDiff::compare_fill(const std::optional<Shape>& index, long double count) const {
  if (!index) return {};
  const Byte* const first = sides_[0].listed.snapshot.layout->fill.bytes().data();
  const Byte* const second = sides_[1].listed.snapshot.layout->fill.bytes().data();
  const RunDifferences found = comparer_->compare(first, second, 1);
  const std::optional place =
      ValueDifferences::Place{*index, {comparer_->text(0, first), comparer_->text(1, second)}};
  return {found.count > 0 ? count : 0, found.tolerated > 0 ? count : 0,
          found.count > 0 ? place : std::nullopt, found.largest ? place : std::nullopt, found.distance};
}

}  // namespace zarr::core
