#include "index/query.h"

#include <algorithm>
#include <cstdlib>

namespace zarr::core {
namespace {

using Wide = __int128_t;

std::string describe_axis(const Bounds& bounds, size_t axis) {
  return concat(shown_axis(axis < bounds.names.size() ? bounds.names[axis] : "", axis, bounds.shape.size()),
                " (length ", bounds.shape[axis], ")");
}

void check_position(int64_t position, const Bounds& bounds, size_t axis) {
  if (position < 0 || position >= bounds.shape[axis]) {
    throw Error(Kind::invalid_argument, "index ", shown_position(position), " is out of the bounds of ",
                describe_axis(bounds, axis));
  }
}

void check_range(const Range& range, const Bounds& bounds, size_t axis) {
  const int64_t length = bounds.shape[axis];
  if (range.count < 0 || range.start < 0) {
    throw Error(Kind::invalid_argument, range.count < 0 ? "count " : "start ",
                range.count < 0 ? range.count : range.start, " is negative, so out of the bounds of ",
                describe_axis(bounds, axis));
  }
  const Wide last = range.start + Wide{range.count - 1} * range.step;
  if (range.count == 0 ? range.start <= length : range.start < length && last >= 0 && last < length) return;
  throw Error(Kind::invalid_argument, "start ", shown_position(range.start), " + count ", range.count,
              range.step == 1 ? "" : concat(" in steps of ", range.step),
              " is out of bounds: ", last < 0 ? "before the start" : "past the end", " of ",
              describe_axis(bounds, axis));
}

void check_strides(const Query::Strides& strides, ShapeView shape, size_t element_bytes, size_t bytes,
                   Direction direction) {
  if (strides.bytes.size() != shape.size()) {
    throw Error(Kind::invalid_argument, strides.bytes.size(),
                " memory strides were given for a result of rank ", shape.size());
  }
  if (element_count(shape) == 0) return;
  std::vector<std::pair<Wide, Wide>> spans;  // each axis's stride and reach
  Wide lowest = strides.offset;
  Wide end = lowest + element_bytes;
  for (size_t i = 0; i < shape.size(); ++i) {
    const Wide stride = strides.bytes[i];
    const Wide reach = stride * (shape[i] - 1);
    (reach < 0 ? lowest : end) += reach;
    if (shape[i] > 1) spans.emplace_back(std::max(stride, -stride), std::max(reach, -reach));
  }
  if (lowest < 0 || end > Wide{std::min<size_t>(bytes, INT64_MAX)}) {
    throw Error(Kind::invalid_argument, "shape ", shape, " with memory strides ", strides.bytes,
                " from offset ", strides.offset, " leaves the buffer of ", bytes, " bytes");
  }
  if (direction == Direction::write) return;
  std::sort(spans.begin(), spans.end());
  Wide covered = element_bytes;
  for (const auto& [stride, reach] : spans) {
    if (stride < covered)
      throw Error(Kind::invalid_argument, "memory strides ", strides.bytes, " make elements of shape ", shape,
                  " overlap");
    covered += reach;
  }
}

}  // namespace

Query Query::box(ShapeView start, ShapeView count) {
  Query query = all(start.size());
  for (size_t i = 0; i < start.size(); ++i) query.axes[i] = Range{start[i], count[i]};
  return query;
}

Shape result_shape(const Query& query, const Bounds& bounds) {
  const size_t rank = bounds.shape.size();
  require_same_rank(query.axes.size(), rank);
  if (query.points) {
    const Shape& coordinates = query.points->coordinates;
    for (size_t i = 0; i < coordinates.size(); ++i) check_position(coordinates[i], bounds, i % rank);
    return {static_cast<int64_t>(query.points->count)};
  }
  Shape shape(bounds.shape.begin(), bounds.shape.end());
  for (size_t axis = 0; axis < rank; ++axis) {
    if (const auto* range = std::get_if<Range>(&query.axes[axis])) {
      check_range(*range, bounds, axis);
      shape[axis] = range->count;
    } else if (const auto* positions = std::get_if<Shape>(&query.axes[axis])) {
      for (const int64_t position : *positions) check_position(position, bounds, axis);
      shape[axis] = static_cast<int64_t>(positions->size());
    }
  }
  return shape;
}

Resolved::Resolved(const Query& query, const Bounds& bounds, size_t element_bytes, size_t bytes,
                   Direction direction) {
  const Shape shape = result_shape(query, bounds);
  layout_ = Selection::whole(shape, element_bytes);
  if (query.strides) {
    check_strides(*query.strides, shape, element_bytes, bytes, direction);
    const bool empty = layout_.count() == 0;
    for (size_t i = 0; i < shape.size(); ++i)
      layout_.axes[i].stride = shape[i] > 1 && !empty ? query.strides->bytes[i] : 0;
    layout_.offset = query.strides->offset;
  } else if (const size_t needed = byte_count(shape, element_bytes); bytes != needed) {
    throw Error(Kind::invalid_argument, "the buffer's size is ", bytes, " bytes, but shape ", shape,
                " with elements of ", element_bytes, " bytes needs ", needed);
  }

  const size_t rank = query.axes.size();
  selection_.offset = layout_.offset;
  selection_.pointwise = query.points.has_value();
  selection_.axes.reserve(rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    if (query.points) {
      const auto& [count, coordinates] = *query.points;
      add_picks(count == 0 ? nullptr : &coordinates[axis], count, rank, layout_.axes[0].stride);
    } else if (const auto* positions = std::get_if<Shape>(&query.axes[axis])) {
      add_picks(positions->data(), positions->size(), 1, layout_.axes[axis].stride);
    } else {
      const auto* range = std::get_if<Range>(&query.axes[axis]);
      add_range(range != nullptr ? *range : Range{0, shape[axis]}, layout_.axes[axis].stride);
    }
  }
}

void Resolved::add_range(const Range& range, int64_t stride) {
  Axis axis{
      .count = range.count, .first = range.start, .step = range.count > 1 ? range.step : 1, .stride = stride};
  if (axis.step < 0) {
    selection_.offset += axis.offset(axis.count - 1);
    axis = {
        .count = axis.count, .first = axis.position(axis.count - 1), .step = -axis.step, .stride = -stride};
  }
  selection_.axes.push_back(axis);
}

void Resolved::add_picks(const int64_t* positions, size_t count, size_t spacing, int64_t stride) {
  std::vector<Pick>& picks = picks_.emplace_back(count);
  for (size_t i = 0; i < count; ++i) picks[i] = {positions[i * spacing], static_cast<int64_t>(i) * stride};
  if (!selection_.pointwise) {
    std::stable_sort(picks.begin(), picks.end(),
                     [](const Pick& a, const Pick& b) { return a.position < b.position; });
  }
  selection_.axes.push_back({.count = static_cast<int64_t>(count), .picks = picks.data()});
}

}  // namespace zarr::core
