#include "call.h"
#include "chunks/checked_write.h"
#include "dataset/step_guard.h"
#include "handles.h"
#include "tree/appender.h"
#include "tree/read.h"

using namespace zarr::capi;

namespace {

zarr_status change_query(zarr_selection* selection, FunctionRef<void(Query&)> apply) {
  return guard([&] {
    not_null(selection, "selection")->state.change([&](SelectionState& state) { apply(state.query); });
  });
}

void set_axis(Query& query, int32_t axis, Query::AxisQuery positions) {
  require_axis(axis, query.axes.size());
  query.axes[axis] = std::move(positions);
  query.points.reset();
}

}  // namespace

zarr_status zarr_selection_new(int32_t rank, zarr_selection** out) {
  return produce(out, [&] {
    return new zarr_selection{Guarded(SelectionState{Query::all(to_rank(rank)), {}})};
  });
}

zarr_status zarr_selection_set_range(zarr_selection* selection, int32_t axis, int64_t start, int64_t count,
                                     int64_t step) {
  return change_query(selection, [&](Query& query) { set_axis(query, axis, to_range(start, count, step)); });
}

zarr_status zarr_selection_set_indices(zarr_selection* selection, int32_t axis, size_t count,
                                       const int64_t* indices) {
  return change_query(selection, [&](Query& query) {
    const ShapeView positions = to_span(indices, count, "indices");
    set_axis(query, axis, Shape(positions.begin(), positions.end()));
  });
}

zarr_status zarr_selection_set_points(zarr_selection* selection, size_t count, const int64_t* coordinates) {
  return change_query(selection, [&](Query& query) {
    if (query.axes.empty())
      throw Error(Kind::invalid_argument, "points need an array with at least one axis");
    const ShapeView values = to_span(coordinates, count, "coordinates", query.axes.size());
    query.points = {count, Shape(values.begin(), values.end())};
  });
}

zarr_status zarr_selection_set_memory_strides(zarr_selection* selection, int32_t rank,
                                              const int64_t* stride_bytes, int64_t offset_bytes) {
  return change_query(selection, [&](Query& query) {
    query.strides = {to_shape(rank, stride_bytes, "stride_bytes"), offset_bytes};
  });
}

zarr_status zarr_selection_set_progress(zarr_selection* selection, zarr_progress_fn progress, void* user,
                                        zarr_destroy_fn destroy) {
  return guard([&] {
    const Progress report = to_progress(progress, user, destroy);
    not_null(selection, "selection")->state.change([&](SelectionState& state) { state.progress = report; });
  });
}

void zarr_selection_free(zarr_selection* selection) { delete selection; }

zarr_status zarr_array_read_selection(zarr_array* array, const zarr_selection* selection,
                                      zarr_dtype memory_type, void* buffer, size_t bytes) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      const auto state = not_null(selection, "selection")->state.get();
      auto destination = to_destination(memory_type, buffer, bytes);
      read_array(node, &state->query, destination, state->progress);
    });
  });
}

zarr_status zarr_array_write_selection(zarr_array* array, const zarr_selection* selection,
                                       zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      const auto state = not_null(selection, "selection")->state.get();
      auto input = to_input(memory_type, buffer, bytes);
      require_no_committed_step(node, &state->query);
      write_array(node.snapshot(), &state->query, input, {.progress = state->progress});
    });
  });
}

zarr_status zarr_array_append_strided(zarr_array* array, int32_t axis, int64_t length, int32_t rank,
                                      const int64_t* stride_bytes, int64_t offset_bytes,
                                      zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      auto input = to_input(memory_type, buffer, bytes);
      Appender::append(node, axis, to_length(length), input,
                       Query::Strides{to_shape(rank, stride_bytes, "stride_bytes"), offset_bytes});
    });
  });
}
