#include "mpi/part.h"

#include <zarr_mpi.h>

#include <algorithm>

#include "mpi/outcome.h"

namespace zarr::mpi {
namespace {

using Wide = __int128_t;

void check_positions(const Positions& positions, const Frame& frame, size_t axis) {
  const int64_t length = frame.shape[axis];
  const auto outside = std::find_if(positions.list.begin(), positions.list.end(),
                                    [&](int64_t position) { return position < 0 || position >= length; });
  const bool is_inside = positions.list.empty()
                             ? positions.start >= 0 && positions.start <= length - positions.count
                             : outside == positions.list.end();
  if (is_inside) return;
  const std::string& name = frame.axis_names[axis];
  const int64_t position = positions.list.empty() ? positions.start : *outside;
  const std::string shown =
      either_order(std::to_string(position), std::to_string(std::min(position, INT64_MAX - 1) + 1));
  fail(ZARR_INVALID_ARGUMENT,
       positions.list.empty() ? "start " + shown + " + count " + std::to_string(positions.count)
                              : "index " + shown,
       " is out of the bounds of axis ",
       name.empty() ? either_order(std::to_string(axis), std::to_string(frame.shape.size() - axis))
                    : '"' + name + '"',
       " (length ", length, ')');
}

void check_strides(const Block& block, const Shape& strides, const Frame& frame, size_t bytes) {
  const Shape shape = block.shape();
  std::vector<std::pair<Wide, Wide>> spans;  // each axis's stride and reach
  Wide lowest = block.offset;
  Wide end = lowest + frame.element_bytes;
  for (size_t i = 0; i < shape.size(); ++i) {
    const Wide reach = Wide{strides[i]} * (shape[i] - 1);
    // Cut to where it leaves any buffer, so that the sum cannot overflow.
    (reach < 0 ? lowest : end) += std::clamp(reach, -(Wide{1} << 64), Wide{1} << 64);
    if (shape[i] > 1)
      spans.emplace_back(std::max(Wide{strides[i]}, -Wide{strides[i]}), std::max(reach, -reach));
  }
  if (lowest < 0 || end > Wide{std::min<size_t>(bytes, INT64_MAX)})
    fail(ZARR_INVALID_ARGUMENT, "a block at offset ", block.offset, " leaves the buffer of ", bytes,
         " bytes");
  if (!frame.is_read) return;
  std::sort(spans.begin(), spans.end());
  Wide covered = frame.element_bytes;
  for (const auto& [stride, reach] : spans) {
    if (stride < covered) fail(ZARR_INVALID_ARGUMENT, "the memory strides make elements overlap");
    covered += reach;
  }
}

// Lays a block out in C order from `offset`, and returns where it ends.
int64_t lay_out(Block& block, int64_t offset, size_t element_bytes) {
  const Shape shape = block.shape();
  Shape& strides = block.strides.emplace(shape.size());
  auto bytes = static_cast<int64_t>(element_bytes);
  bool overflows = false;
  for (size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = bytes;
    overflows |= __builtin_mul_overflow(bytes, shape[axis], &bytes);
  }
  block.offset = offset;
  if (overflows || __builtin_add_overflow(offset, bytes, &offset))
    fail(ZARR_INVALID_ARGUMENT, "the part has more bytes than any buffer");
  return offset;
}

void add_steps(Block block, const Steps& steps, int64_t step_bytes, std::vector<Block>& blocks) {
  const auto axis = static_cast<ptrdiff_t>(steps.axis);
  if (!block.pointwise) {
    block.axes.insert(block.axes.begin() + axis, {steps.first, steps.count});
    if (block.strides) block.strides->insert(block.strides->begin() + axis, step_bytes);
    return blocks.push_back(std::move(block));
  }
  const int64_t count = block.axes[0].count;
  block.axes.emplace(block.axes.begin() + axis);
  for (int64_t step = 0; step < steps.count; ++step, block.offset += step_bytes) {
    block.axes[axis] = {0, count, Shape(count, steps.first + step)};
    blocks.push_back(block);
  }
}

Block& last_block(zarr_mpi_part* part) {
  if (not_null(part, "part")->blocks.empty())
    fail(ZARR_INVALID_ARGUMENT, "the part has no block yet; add one");
  return part->blocks.back();
}

}  // namespace

size_t to_rank(int32_t rank) {
  if (rank < 0 || rank > ZARR_MAX_RANK)
    fail(ZARR_INVALID_ARGUMENT, "the rank ", rank, " is not between 0 and ", int{ZARR_MAX_RANK});
  return static_cast<size_t>(rank);
}

void require_rank(size_t rank, size_t given) {
  if (given != rank) fail(ZARR_INVALID_ARGUMENT, "the rank is ", rank, ", but ", given, " axes were given");
}

Block box_block(size_t rank, const int64_t* start, const int64_t* count) {
  Block block;
  for (size_t axis = 0; axis < rank; ++axis) {
    if (not_null(count, "count")[axis] < 0)
      fail(ZARR_INVALID_ARGUMENT, "count ", count[axis], " is negative");
    block.axes.push_back({start != nullptr ? start[axis] : 0, count[axis]});
  }
  if (rank > 0 && std::count(count, count + rank, 0) == 0) not_null(start, "start");
  return block;
}

std::vector<Block> resolve(const Part& part, const Frame& frame) {
  const size_t rank = frame.shape.size();
  const Steps* const steps = part.rank + 1 == rank && frame.steps ? &*frame.steps : nullptr;
  if (!part.blocks.empty() && !steps) require_rank(rank, part.rank);
  if (steps && steps->count == 0 && !frame.is_read && !part.blocks.empty())
    fail(ZARR_INVALID_ARGUMENT, "no step is open; begin one, or give the part the axis that grows");
  const size_t shares = steps ? steps->count : 1;
  const size_t share_bytes = shares == 0 ? 0 : frame.buffer_bytes / shares;

  std::vector<Block> blocks;
  int64_t dense_bytes = 0;
  bool has_strides = false;
  for (Block block : part.blocks) {
    has_strides |= block.strides.has_value();
    const Shape shape = block.shape();
    if (shares == 0 || std::count(shape.begin(), shape.end(), 0) > 0) continue;
    for (size_t axis = 0; axis < part.rank; ++axis)
      check_positions(block.axes[axis], frame, steps && axis >= steps->axis ? axis + 1 : axis);
    if (!block.strides) dense_bytes = lay_out(block, dense_bytes, frame.element_bytes);
    blocks.push_back(std::move(block));
  }
  if (!has_strides && Wide{dense_bytes} * shares != frame.buffer_bytes)
    fail(ZARR_INVALID_ARGUMENT, "the buffer's size is ", frame.buffer_bytes, " bytes, but ",
         dense_bytes / frame.element_bytes * shares, " elements of ", frame.element_bytes, " bytes need ",
         dense_bytes * shares);
  for (const Block& block : blocks) check_strides(block, block.strides.value_or(Shape()), frame, share_bytes);
  if (!steps) return blocks;
  std::vector<Block> stepped;
  for (Block& block : blocks) add_steps(std::move(block), *steps, static_cast<int64_t>(share_bytes), stepped);
  return stepped;
}

}  // namespace zarr::mpi

using namespace zarr::mpi;

zarr_status zarr_mpi_part_new(int32_t rank, zarr_mpi_part** out) {
  return guard([&] {
    *not_null(out, "out") = nullptr;
    *out = new zarr_mpi_part{{to_rank(rank)}};
  });
}

zarr_status zarr_mpi_part_add_box(zarr_mpi_part* part, const int64_t* start, const int64_t* count) {
  return guard([&] { not_null(part, "part")->blocks.push_back(box_block(part->rank, start, count)); });
}

zarr_status zarr_mpi_part_add_points(zarr_mpi_part* part, size_t count, const int64_t* coordinates) {
  return guard([&] {
    const size_t rank = not_null(part, "part")->rank;
    if (rank == 0) fail(ZARR_INVALID_ARGUMENT, "points need at least one axis");
    if (checked_count(count, rank * sizeof(int64_t), "coordinates") > 0) not_null(coordinates, "coordinates");
    Block block{std::vector<Positions>(rank, {0, static_cast<int64_t>(count), Shape(count)}), true};
    for (size_t i = 0; i < count * rank; ++i) block.axes[i % rank].list[i / rank] = coordinates[i];
    part->blocks.push_back(std::move(block));
  });
}

zarr_status zarr_mpi_part_set_indices(zarr_mpi_part* part, int32_t axis, size_t count,
                                      const int64_t* indices) {
  return guard([&] {
    Block& block = last_block(part);
    if (block.pointwise) fail(ZARR_INVALID_ARGUMENT, "the last block is a list of points, not a box");
    if (axis < 0 || static_cast<size_t>(axis) >= part->rank)
      fail(ZARR_INVALID_ARGUMENT, "a part of rank ", part->rank, " has no axis ", axis);
    if (checked_count(count, sizeof(int64_t), "indices") > 0) not_null(indices, "indices");
    block.axes[axis] = {0, static_cast<int64_t>(count), Shape(indices, indices + count)};
  });
}

zarr_status zarr_mpi_part_set_memory_strides(zarr_mpi_part* part, int32_t rank, const int64_t* stride_bytes,
                                             int64_t offset_bytes) {
  return guard([&] {
    Block& block = last_block(part);
    if (to_rank(rank) != block.shape().size())
      fail(ZARR_INVALID_ARGUMENT, rank, " memory strides were given for a block of rank ",
           block.shape().size());
    if (rank > 0) not_null(stride_bytes, "stride_bytes");
    block.strides.emplace(stride_bytes, stride_bytes + rank);
    block.offset = offset_bytes;
  });
}

zarr_status zarr_mpi_part_set_raw(zarr_mpi_part* part, int32_t raw) {
  return guard([&] { not_null(part, "part")->raw = raw != 0; });
}

void zarr_mpi_part_free(zarr_mpi_part* part) { delete part; }
