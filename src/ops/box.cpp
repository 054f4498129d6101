#include "ops/box.h"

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
