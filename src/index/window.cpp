#include "index/window.h"

namespace zarr::core {
namespace {

// A range is the end of one position of the axis, some whole positions, and the start of another. `begin`
// and `end` count from the start of the one position that each outer axis has left.
void add_parts(const Selection& selection, ShapeView strides, size_t axis, int64_t begin, int64_t end,
               std::vector<Selection>& parts) {
  const Axis& along = selection.axes[axis];
  const int64_t stride = strides[axis];
  const auto add = [&](int64_t from, int64_t to) {
    const int64_t position = from / stride;
    const int64_t skipped = along.count_below(position);
    const int64_t kept = from < to ? along.count_below(divide_up(to, stride)) - skipped : 0;
    if (kept == 0) return;
    Selection part = selection;
    part.narrow(axis, skipped, kept);
    if (to - from >= stride) return parts.push_back(std::move(part));
    add_parts(part, strides, axis + 1, from - position * stride, to - position * stride, parts);
  };
  const int64_t first_whole = std::min(end, divide_up(begin, stride) * stride);
  const int64_t past_whole = std::max(first_whole, end / stride * stride);
  add(begin, first_whole);
  add(first_whole, past_whole);
  add(past_whole, end);
}

}  // namespace

std::vector<Selection> parts_in_window(const Selection& selection, ShapeView strides, int64_t begin,
                                       int64_t end) {
  std::vector<Selection> parts;
  add_parts(selection, strides, 0, begin, end, parts);
  return parts;
}

}  // namespace zarr::core
