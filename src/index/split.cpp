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

// Gives each point the place of its chunk in a grid that holds all points, and returns that grid's size.
uint64_t find_places(const Grid& grid, const Selection& points, std::span<uint64_t> places) {
  std::fill(places.begin(), places.end(), 0);
  uint64_t kinds = 1;
  for (size_t number = 0; number < grid.rank(); ++number) {
    const Axis& axis = points.axes[number];
    const GridAxis& cuts = grid.axis(number);
    int64_t last = 0;
    for (int64_t i = 0; i < axis.count; ++i) last = std::max(last, axis.position(i));
    const uint64_t length = cuts.chunk_at(last) + 1;
    kinds = checked_multiply(kinds, length);
    for (int64_t i = 0; length > 1 && i < axis.count; ++i)
      places[i] = places[i] * length + cuts.chunk_at(axis.position(i));
  }
  return kinds;
}

// Closes the gaps between the places that occur, and returns their number.
uint64_t renumber(std::span<uint64_t> places) {
  std::vector<uint64_t> found(places.begin(), places.end());
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  for (uint64_t& place : places) place = std::lower_bound(found.begin(), found.end(), place) - found.begin();
  return found.size();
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
  const size_t count = selection_.count();
  const Buffer memory(count * sizeof(uint64_t));
  const std::span<uint64_t> places(reinterpret_cast<uint64_t*>(memory.data()), count);
  uint64_t kinds = find_places(grid_, selection_, places);
  if (kinds > count) kinds = renumber(places);

  // A counting sort, after which each point's place is its own.
  std::vector<int64_t> next(kinds + 1);
  for (const uint64_t place : places) ++next[place + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (uint64_t& place : places) place = next[place]++;

  points_ = Buffer(grid_.rank() * count * sizeof(Pick));
  for (size_t number = 0; number < grid_.rank(); ++number) {
    const Axis& axis = selection_.axes[number];
    Pick* const sorted = sorted_points(number);
    for (size_t i = 0; i < count; ++i) sorted[places[i]] = axis.picks[i];
    int64_t begin = 0;
    for (const int64_t end : next) {
      if (end == begin) continue;
      segments_[number].push_back(
          {grid_.axis(number).chunk_at(axis.first + sorted[begin].position), begin, end - begin});
      begin = end;
    }
  }
  size_ = segments_[0].size();
}

Pick* Split::sorted_points(size_t axis) const {
  return reinterpret_cast<Pick*>(points_.data()) + axis * selection_.count();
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
    if (part.pointwise) axis.picks = sorted_points(axis_number);
    part.narrow(axis_number, segment.begin, segment.count);
    axis.first -= grid_.axis(axis_number).start(segment.chunk);
  });
  return part;
}

}  // namespace zarr::core
