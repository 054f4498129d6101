// The elements that one rank holds, and where they lie in its buffer.
#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "mpi/pattern.h"

namespace zarr::mpi {

// Along one axis: a range, or a list.
struct Positions {
  int64_t start = 0;
  int64_t count = 0;
  Shape list = {};

  // The lowest, and one past the highest. There must be some.
  std::pair<int64_t, int64_t> bounds() const {
    if (list.empty()) return {start, start + count};
    const auto [lowest, highest] = std::minmax_element(list.begin(), list.end());
    return {*lowest, *highest + 1};
  }
  bool operator==(const Positions&) const = default;
};

// Every combination of the axes' positions or, if `pointwise`, point i from position i of each.
struct Block {
  std::vector<Positions> axes;
  bool pointwise = false;
  std::optional<Shape> strides = {};  // in bytes; one if pointwise
  int64_t offset = 0;

  // As it lies in memory.
  Shape shape() const {
    if (pointwise) return {axes[0].count};
    Shape counts;
    for (const Positions& positions : axes) counts.push_back(positions.count);
    return counts;
  }
  bool operator==(const Block&) const = default;
};

struct Part {
  size_t rank = 0;
  std::vector<Block> blocks = {};
  bool raw = false;
};

Block box_block(size_t rank, const int64_t* start, const int64_t* count);
size_t to_rank(int32_t rank);
void require_rank(size_t rank, size_t given);

// The steps that a part stands for if it leaves out their axis.
struct Steps {
  size_t axis;
  int64_t first;
  int64_t count;
};

// What a part is checked against.
struct Frame {
  Shape shape;
  std::vector<std::string> axis_names;
  std::optional<Steps> steps;
  size_t element_bytes;  // in memory
  size_t buffer_bytes;
  bool is_read;
};

// The blocks that have elements, each with all axes of the array and with strides.
std::vector<Block> resolve(const Part& part, const Frame& frame);

}  // namespace zarr::mpi

struct zarr_mpi_part : zarr::mpi::Part {};
