#include "chunks/blank_steps.h"

#include "base/memory/strided_copy.h"
#include "chunks/internal/chunk_work.h"
#include "chunks/open_chunk.h"

namespace zarr::core {
namespace {

constexpr size_t most_decoded_step_bytes = 64 << 10;

// One stored chunk's share of some steps.
struct Share {
  Share(const ArraySnapshot& array, const Shape& index, Range steps)
      : axis(*array.growing_axis), box{Shape(index.size()), array.layout->box_of_chunk(index).count} {
    const int64_t start = array.layout->grid.axis(axis).start(index[axis]);
    box.start[axis] = std::max<int64_t>(steps.start - start, 0);
    box.count[axis] = std::min(box.count[axis], steps.start + steps.count - start) - box.start[axis];
    first = start + box.start[axis] - steps.start;
  }

  int64_t steps() const { return box.count[axis]; }
  Box step(int64_t i) const {
    Box one = box;
    one.start[axis] += i;
    one.count[axis] = 1;
    return one;
  }

  size_t axis;
  Box box;        // counted from the chunk's start
  int64_t first;  // among the steps
};

// Unlike ChunkIO::with_chunk() it does not wait for the background, since a commit there calls it.
bool with_chunk_as_stored(const ArraySnapshot& array, const Shape& index,
                          FunctionRef<void(OpenChunk&)> body) {
  Team alone(1);
  const ChunkWork work(array, alone, /*absent_is_fill=*/true);
  const std::string key = array.key_of(index);
  const auto value = work.store.open(key);
  if (!value) return false;
  work.store.with_error_context(key, [&] {
    OpenChunk chunk(array, index, *value, work.context);
    body(chunk);
  });
  return true;
}

void count_fill_steps(const Layout& layout, OpenChunk& chunk, const Share& share, Shape& blanks) {
  const size_t run =
      byte_count(ShapeView(share.box.count).subspan(share.axis + 1), layout.metadata.type.size);
  std::vector<bool> has_values(share.steps());
  chunk.read(share.box, [&](Bytes elements) {
    for (size_t i = 0; i * run < elements.size(); ++i) {
      if (!all_equal(elements.subspan(i * run, run), layout.fill.bytes(), layout.metadata.type))
        has_values[i % has_values.size()] = true;
    }
  });
  for (int64_t i = 0; i < share.steps(); ++i) blanks[share.first + i] += has_values[i] ? 0 : 1;
}

// Counts the inner chunks of a shard that is absent, if `chunk` is null.
void count_absent_entries(const Layout& layout, OpenChunk* chunk, const Shape& shard, const Share& share,
                          Shape& blanks) {
  const Grid grid = Grid::regular(layout.chain().shard_chunk_shape());
  const Shape counts = grid.counts(shard);
  Box inner{share.box.start, grid.counts(share.box.count)};
  Shape last = moved_by(inner.start, inner.count);
  for (int64_t& position : last) --position;
  const int64_t first = flatten_index(inner.start, counts);
  const size_t count = flatten_index(last, counts) + 1 - first;
  const auto entries = chunk != nullptr ? chunk->read_entries(first, count) : std::vector<Stored>(count);
  visit_box(inner, [&](const Shape& at) {
    if (!entries[flatten_index(at, counts) - first].exists())
      ++blanks[share.first + at[share.axis] - inner.start[share.axis]];
  });
}

}  // namespace

Box chunks_of_steps(const ArraySnapshot& array, Range steps) {
  const Layout& layout = *array.layout;
  const size_t axis = *array.growing_axis;
  Box chunks{Shape(layout.metadata.rank()), layout.grid.counts(layout.metadata.shape)};
  chunks.start[axis] = layout.grid.axis(axis).chunk_at(steps.start);
  chunks.count[axis] = layout.grid.axis(axis).chunks_covering(steps.start + steps.count) - chunks.start[axis];
  return chunks;
}

Shape count_blank_chunks(const ArraySnapshot& array, Range steps, int64_t most_chunks) {
  const Layout& layout = *array.layout;
  const size_t axis = *array.growing_axis;
  const Box chunks = chunks_of_steps(array, steps);
  Shape blanks(steps.count);
  if (!layout.has_chain() ||
      size_of_shape(chunks.count) > static_cast<long double>(most_chunks) * chunks.count[axis])
    return blanks;
  const bool has_entries = layout.chain().grows_in_place() && layout.chain().shard_chunk_shape()[axis] == 1;
  visit_box(chunks, [&](const Shape& index) {
    const Share share(array, index, steps);
    if (array.io->has_whole_steps(array.key_of(index), {share.box.start[axis], share.steps()})) return;
    const Shape shape = layout.grid.chunk_shape(index);
    const bool is_stored = with_chunk_as_stored(array, index, [&](OpenChunk& chunk) {
      if (has_entries) return count_absent_entries(layout, &chunk, shape, share, blanks);
      if (shape[axis] > 1 &&
          byte_count(share.step(0).count, layout.metadata.type.size) <= most_decoded_step_bytes)
        count_fill_steps(layout, chunk, share, blanks);
    });
    if (!is_stored && has_entries) count_absent_entries(layout, nullptr, shape, share, blanks);
    for (int64_t i = 0; !is_stored && !has_entries && i < share.steps(); ++i) ++blanks[share.first + i];
  });
  return blanks;
}

std::optional<int64_t> find_damaged_step(const ArraySnapshot& array, Range steps) {
  if (!array.layout->has_chain()) return std::nullopt;
  const int64_t unit = array.layout->largest_unit()[*array.growing_axis];
  int64_t sound = steps.count;
  visit_box(chunks_of_steps(array, steps), [&](const Shape& index) {
    const Share share(array, index, steps);
    with_chunk_as_stored(array, index, [&](OpenChunk& chunk) {
      // One step of each unit tells for all of it.
      for (int64_t i = 0; i < share.steps() && share.first + i < sound;
           i += unit - (share.box.start[share.axis] + i) % unit) {
        try {
          chunk.read(share.step(i), [](Bytes) {});
        } catch (const Error& error) {
          if (error.kind() != Kind::corrupt) throw;
          sound = share.first + i;
        }
      }
    });
  });
  return sound < steps.count ? std::optional(steps.start + sound) : std::nullopt;
}

}  // namespace zarr::core
