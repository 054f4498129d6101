#include "index/box.h"

#include <algorithm>

namespace zarr::core {

void visit_box(const Box& box, FunctionRef<void(const Shape&)> visit) {
  if (std::find(box.count.begin(), box.count.end(), 0) != box.count.end()) return;
  Shape at = box.start;
  for (;;) {
    visit(at);
    size_t axis = at.size();
    for (; axis > 0 && ++at[axis - 1] - box.start[axis - 1] == box.count[axis - 1]; --axis)
      at[axis - 1] = box.start[axis - 1];
    if (axis == 0) return;
  }
}

void include_box(std::optional<Box>& bounds, const Box& box) {
  if (!bounds) bounds = box;
  for (size_t axis = 0; axis < box.start.size(); ++axis) {
    const int64_t end =
        std::max(bounds->start[axis] + bounds->count[axis], box.start[axis] + box.count[axis]);
    bounds->start[axis] = std::min(bounds->start[axis], box.start[axis]);
    bounds->count[axis] = end - bounds->start[axis];
  }
}

std::vector<Box> subtract_boxes(const Box& box, std::span<const Box> holes) {
  const auto overlap = [](const Box& a, const Box& b) {
    for (size_t i = 0; i < a.start.size(); ++i) {
      if (std::max(a.start[i], b.start[i]) >= std::min(a.start[i] + a.count[i], b.start[i] + b.count[i]))
        return false;
    }
    return true;
  };
  std::vector<Box> left;
  if (overlap(box, box)) left.push_back(box);
  for (const Box& hole : holes) {
    for (Box& rest : std::exchange(left, {})) {
      if (!overlap(rest, hole)) {
        left.push_back(std::move(rest));
        continue;
      }
      for (size_t i = 0; i < rest.start.size(); ++i) {
        const int64_t begin = rest.start[i], end = begin + rest.count[i];
        const int64_t low = std::max(begin, hole.start[i]),
                      high = std::min(end, hole.start[i] + hole.count[i]);
        const auto narrow = [&](int64_t from, int64_t to) -> const Box& {
          rest.start[i] = from;
          rest.count[i] = to - from;
          return rest;
        };
        if (begin < low) left.push_back(narrow(begin, low));
        if (high < end) left.push_back(narrow(high, end));
        narrow(low, high);
      }
    }
  }
  return left;
}

std::optional<Box> dense_box(const Selection& selection) {
  Box box;
  for (const Axis& axis : selection.axes) {
    if (axis.count == 0 || (axis.count > 1 && !axis.is_dense())) return std::nullopt;
    box.start.push_back(axis.position(0));
    box.count.push_back(axis.count);
  }
  return box;
}

Selection select_box(const Box& box, size_t element_bytes) {
  Selection selection = Selection::whole(box.count, element_bytes);
  for (size_t axis = 0; axis < box.start.size(); ++axis) selection.axes[axis].first = box.start[axis];
  return selection;
}

long double size_of_shape(ShapeView shape) {
  long double size = 1;
  for (const int64_t length : shape) size *= static_cast<long double>(length);
  return size;
}

int64_t capped(long double number) { return number < 0x1p63L ? static_cast<int64_t>(number) : INT64_MAX; }

}  // namespace zarr::core
