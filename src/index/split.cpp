#include "index/split.h"

#include <algorithm>
#include <numeric>

namespace zarr::core {
namespace {

// How many positions from number `begin` on lie less than `room` past that one.
int64_t count_within(const Axis& axis, int64_t begin, int64_t room) {
  if (axis.picks == nullptr) return std::min(axis.count - begin, divide_up(room, axis.step));
  const Pick* first = axis.picks + begin;
  return std::partition_point(first, axis.picks + axis.count,
                              [&](const Pick& pick) { return pick.position - first->position < room; }) -
         first;
}

}  // namespace

Split::Split(const Grid& grid, const Selection& selection)
    : grid_(grid), selection_(selection), segments_(grid.rank()) {
  if (selection.count() == 0) return;
  if (selection.pointwise) {
    split_points();
    return;
  }
  size_ = 1;
  for (size_t number = 0; number < grid.rank(); ++number) {
    const Axis& axis = selection.axes[number];
    const GridAxis& cuts = grid.axis(number);
    for (int64_t begin = 0; begin < axis.count;) {
      const int64_t position = axis.position(begin);
      const int64_t chunk = cuts.chunk_at(position);
      const int64_t count = count_within(axis, begin, cuts.length(chunk) - (position - cuts.start(chunk)));
      segments_[number].push_back({chunk, begin, count});
      begin += count;
    }
    size_ *= segments_[number].size();
  }
}

void Split::split_points() {
  const size_t rank = grid_.rank();
  const int64_t count = selection_.count();
  // Each point's chunk, as its place in the smallest grid that holds all points.
  int64_t places = 1;
  std::vector<std::pair<int64_t, int64_t>> order(count);
  Shape chunks(count);
  for (size_t axis = 0; axis < rank; ++axis) {
    for (int64_t i = 0; i < count; ++i)
      chunks[i] = grid_.axis(axis).chunk_at(selection_.axes[axis].position(i));
    const int64_t length = *std::max_element(chunks.begin(), chunks.end()) + 1;
    places = checked_multiply(places, length);
    for (int64_t i = 0; i < count; ++i) order[i] = {order[i].first * length + chunks[i], i};
  }
  std::sort(order.begin(), order.end());

  points_.resize(rank);
  for (size_t number = 0; number < rank; ++number) {
    const Axis& axis = selection_.axes[number];
    points_[number].reserve(count);
    for (int64_t i = 0; i < count; ++i) {
      const int64_t point = order[i].second;
      points_[number].push_back(axis.picks[point]);
      if (i == 0 || order[i].first != order[i - 1].first) {
        segments_[number].push_back({grid_.axis(number).chunk_at(axis.position(point)), i, 0});
      }
      ++segments_[number].back().count;
    }
  }
  size_ = segments_[0].size();
}

template <class Visit>
void Split::visit_segments(size_t number, const Visit& visit) const {
  for (size_t axis = segments_.size(); axis-- > 0;) {
    visit(axis, segments_[axis][number % segments_[axis].size()]);
    if (!selection_.pointwise) number /= segments_[axis].size();
  }
}

Shape Split::index(size_t number) const {
  Shape index(grid_.rank());
  visit_segments(number, [&](size_t axis, const Segment& segment) { index[axis] = segment.chunk; });
  return index;
}

Selection Split::part(size_t number) const {
  Selection part = selection_;
  visit_segments(number, [&](size_t axis_number, const Segment& segment) {
    Axis& axis = part.axes[axis_number];
    if (axis.picks != nullptr) {
      axis.picks = (part.pointwise ? points_[axis_number].data() : axis.picks) + segment.begin;
    } else {
      part.offset += axis.offset(segment.begin);
      axis.first = axis.position(segment.begin);
    }
    axis.first -= grid_.axis(axis_number).start(segment.chunk);
    axis.count = segment.count;
  });
  return part;
}

}  // namespace zarr::core
