// Selecting more than a box: steps, index lists and points.
#ifndef ZARR_CPP_SELECTION_HPP
#define ZARR_CPP_SELECTION_HPP

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "zarr/cpp/handle.hpp"
#include "zarr/cpp/indices.hpp"
#include "zarr/cpp/progress.hpp"

namespace zarr {

// A plain value that is checked against an array when it is used. It starts as the whole array, and
// every axis stays an axis of the result.
class Selection {
 public:
  using Progress = zarr::Progress;

  // Explicit, so that empty braces are never taken for everything.
  explicit Selection() = default;

  static Selection box(const Indices& start, const Indices& count) {
    const Shape &first = start.values(), &lengths = count.values();
    if (first.size() != lengths.size()) {
      detail::refuse("the start " + detail::describe(first) + " and the count " + detail::describe(lengths) +
                     " differ in rank");
    }
    Selection out;
    out.rank_ = first.size();
    for (std::size_t axis = 0; axis < first.size(); ++axis)
      out.range(static_cast<int>(axis), first[axis], lengths[axis]);
    return out;
  }

  // Single elements, as in {{0, 1}, {5, 2}}. The result has one axis.
  static Selection points(const std::vector<Indices>& coordinates) {
    Selection out;
    out.point_count_ = coordinates.size();
    for (const auto& point : coordinates) {
      const Shape& values = point.values();
      if (out.rank_.value_or(values.size()) != values.size()) detail::refuse("the points differ in rank");
      out.rank_ = values.size();
      out.points_.insert(out.points_.end(), values.begin(), values.end());
    }
    return out;
  }

  // Along `axis`, the `count` positions start, start + step, ... `step` may be negative.
  Selection& range(int axis, Index start, Index count, Index step = 1) {
    return along(axis, {start, count, step, std::nullopt});
  }

  // Along `axis`, these positions in this order. Lists on several axes select every combination.
  Selection& indices(int axis, const Indices& positions) {
    return along(axis, {0, static_cast<std::int64_t>(positions.values().size()), 1, positions.values()});
  }

  // `report` is told of finished chunks, on the caller's thread. It cancels the call by throwing, and the
  // call then throws that same exception.
  Selection& progress(Progress report) {
    progress_ = std::move(report);
    return *this;
  }

 private:
  friend class Array;

  struct Axis {
    std::int64_t start, count, step;
    std::optional<Shape> list;
  };

  Selection& along(int axis, Axis positions) {
    if (point_count_) detail::refuse("a selection of points cannot also select along an axis");
    axes_.insert_or_assign(axis, std::move(positions));
    return *this;
  }

  void check_rank(std::size_t rank) const {
    if (rank_.value_or(rank) != rank) {
      detail::refuse("the selection has " + std::to_string(*rank_) + " axes, but the array has " +
                     std::to_string(rank));
    }
    for (const auto& entry : axes_) {
      if (entry.first < 0 || static_cast<std::size_t>(entry.first) >= rank) {
        detail::refuse("there is no axis " + std::to_string(entry.first) + " among " + std::to_string(rank));
      }
    }
  }

  // The shape of what is selected from an array of `shape`. A wrong count is refused here, before any
  // memory is allocated for it.
  Shape shape_in(Shape shape) const {
    check_rank(shape.size());
    if (point_count_) return {static_cast<std::int64_t>(*point_count_)};
    for (const auto& [axis, selected] : axes_) {
      auto& length = shape[static_cast<std::size_t>(axis)];
      if (!selected.list && (selected.count < 0 || selected.count > length)) {
        detail::refuse("count " + std::to_string(selected.count) + " does not suit axis " +
                       std::to_string(axis) + " (length " + std::to_string(length) + ")");
      }
      length = selected.count;
    }
    return shape;
  }

  // Runs `call(zarr_selection*)`. Each use has its own C selection, so threads may share this object.
  template <class Call>
  void use(std::int32_t rank, const Call& call) const {
    check_rank(static_cast<std::size_t>(rank));
    const auto owned = detail::make<zarr_selection, zarr_selection_free>(zarr_selection_new, rank);
    zarr_selection* out = owned.get();
    if (point_count_) check(zarr_selection_set_points(out, *point_count_, points_.data()));
    for (const auto& [axis, selected] : axes_) {
      check(selected.list
                ? zarr_selection_set_indices(out, axis, selected.list->size(), selected.list->data())
                : zarr_selection_set_range(out, axis, selected.start, selected.count, selected.step));
    }
    detail::with_progress(zarr_selection_set_progress, out, progress_, [&] { call(out); });
  }

  std::optional<std::size_t> rank_;
  std::map<int, Axis> axes_;
  std::optional<std::size_t> point_count_;
  Shape points_;
  Progress progress_;
};

}  // namespace zarr

#endif
