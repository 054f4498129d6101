#include "index/coverage.h"

#include <bit>

namespace zarr::core {
namespace {

using VisitRun = FunctionRef<void(int64_t, int64_t)>;

void visit_runs_from(size_t axis, int64_t place, std::span<const Axis> axes, ShapeView strides, int64_t run,
                     VisitRun visit) {
  if (axis == axes.size()) return visit(place, run);
  const Axis& along = axes[axis];
  if (axis + 1 == axes.size() && along.is_dense()) return visit(place + along.first * run, along.count * run);
  for (int64_t i = 0; i < along.count; ++i)
    visit_runs_from(axis + 1, place + along.position(i) * strides[axis], axes, strides, run, visit);
}

void visit_runs(const Selection& selection, ShapeView shape, VisitRun visit) {
  const Shape strides = c_strides(shape, 1);
  if (selection.pointwise) {
    for (int64_t i = 0; i < selection.count(); ++i) {
      int64_t place = 0;
      for (size_t axis = 0; axis < shape.size(); ++axis)
        place += selection.axes[axis].position(i) * strides[axis];
      visit(place, 1);
    }
    return;
  }
  std::span<const Axis> axes = selection.axes;
  int64_t run = 1;
  while (!axes.empty() && axes.back().is_dense() && axes.back().count == shape[axes.size() - 1]) {
    run *= axes.back().count;
    axes = axes.first(axes.size() - 1);
  }
  visit_runs_from(0, 0, axes, strides, run, visit);
}

void widen_to_hold(const Selection& selection, Shape& low, Shape& high) {
  for (size_t axis = 0; axis < low.size(); ++axis) {
    const Axis& along = selection.axes[axis];
    // Only points come in no order.
    const int64_t step = selection.pointwise ? 1 : std::max<int64_t>(1, along.count - 1);
    for (int64_t i = 0; i < along.count; i += step) {
      low[axis] = std::min(low[axis], along.position(i));
      high[axis] = std::max(high[axis], along.position(i) + 1);
    }
  }
}

Selection box_between(const Shape& low, const Shape& high, ShapeView shape, size_t element_bytes) {
  Selection box = Selection::whole(shape, element_bytes);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    box.offset += box.axes[axis].offset(low[axis]);
    box.axes[axis].first = low[axis];
    box.axes[axis].count = high[axis] - low[axis];
  }
  return box;
}

}  // namespace

Selection bounding_box(const Selection& selection, ShapeView shape, size_t element_bytes) {
  Shape low(shape.begin(), shape.end());
  Shape high(shape.size());
  widen_to_hold(selection, low, high);
  return box_between(low, high, shape, element_bytes);
}

Coverage::Coverage(const Shape& shape)
    : shape_(shape), low_(shape), high_(shape.size()), words_(bytes_for(shape) / sizeof(uint64_t)) {}

void Coverage::add(const Selection& selection) {
  visit_runs(selection, shape_, [&](int64_t first, int64_t count) { mark(first, count); });
  widen_to_hold(selection, low_, high_);
}

Selection Coverage::box(size_t element_bytes) const {
  return box_between(low_, high_, shape_, element_bytes);
}

void Coverage::visit_gaps(const Selection& selection, VisitRun visit) const {
  visit_runs(selection, shape_, [&](int64_t first, int64_t count) {
    const int64_t end = first + count;
    for (int64_t gap = find(false, first, end); gap < end;) {
      const int64_t gap_end = find(true, gap, end);
      visit(gap, gap_end - gap);
      gap = find(false, gap_end, end);
    }
  });
}

void Coverage::mark(int64_t first, int64_t count) {
  while (count > 0) {
    const int64_t bits = std::min(count, 64 - first % 64);
    const uint64_t mask = ~uint64_t{0} >> (64 - bits) << (first % 64);
    uint64_t& word = words_[first / 64];
    count_ += word == 0 ? bits : std::popcount(mask & ~word);
    word |= mask;
    first += bits;
    count -= bits;
  }
}

int64_t Coverage::find(bool marked, int64_t from, int64_t end) const {
  for (; from < end; from += 64 - from % 64) {
    const uint64_t rest = (marked ? words_[from / 64] : ~words_[from / 64]) >> (from % 64);
    if (rest != 0) return std::min(end, from + std::countr_zero(rest));
  }
  return end;
}

}  // namespace zarr::core
