#include "index/selection.h"

namespace zarr::core {
namespace {

bool covers_axis(const Axis& axis, int64_t length) {
  if (axis.picks == nullptr)
    return length == 0 || (axis.first == 0 && axis.count >= length && (axis.step == 1 || length == 1));
  int64_t next = 0;
  for (int64_t i = 0; i < axis.count && axis.position(i) <= next; ++i) next = axis.position(i) + 1;
  return next >= length;
}

}  // namespace

int64_t Axis::count_below(int64_t limit) const {
  if (picks == nullptr) return limit <= first ? 0 : std::min(count, divide_up(limit - first, step));
  return std::partition_point(picks, picks + count,
                              [&](const Pick& pick) { return first + pick.position < limit; }) -
         picks;
}

void Selection::narrow(size_t axis_number, int64_t begin, int64_t kept) {
  Axis& axis = axes[axis_number];
  if (axis.picks != nullptr) {
    axis.picks += begin;
  } else {
    offset += axis.offset(begin);
    axis.first = axis.position(begin);
  }
  axis.count = kept;
}

Selection Selection::whole(ShapeView shape, size_t element_bytes) {
  const Shape strides = c_strides(shape, element_bytes);
  Selection selection;
  selection.axes.reserve(shape.size());
  for (size_t i = 0; i < shape.size(); ++i)
    selection.axes.push_back({.count = shape[i], .stride = strides[i]});
  return selection;
}

int64_t Selection::count() const {
  if (pointwise) return axes[0].count;
  uint64_t total = 1;  // unsigned, since the other axes of an empty selection may overflow
  for (const Axis& axis : axes) total *= axis.count;
  return static_cast<int64_t>(total);
}

bool Selection::covers(ShapeView extent) const {
  if (pointwise) return element_count(extent) <= 1 && count() > 0;
  for (size_t i = 0; i < axes.size(); ++i) {
    if (!covers_axis(axes[i], extent[i])) return false;
  }
  return true;
}

bool Selection::is_whole(ShapeView shape, size_t element_bytes) const {
  auto stride = static_cast<int64_t>(element_bytes);
  for (size_t i = axes.size(); i-- > 0;) {
    const Axis& axis = axes[i];
    if (!axis.is_dense() || axis.count != shape[i] || (axis.count > 1 && axis.stride != stride)) return false;
    stride *= axis.count;
  }
  return true;
}

}  // namespace zarr::core
