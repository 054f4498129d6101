#include "dataset_handles.h"

using namespace zarr::capi;

namespace {

zarr_status change(zarr_labels* labels, FunctionRef<void(Labels&)> apply) {
  return guard([&] { not_null(labels, "labels")->state.change(apply); });
}

zarr_status choose(zarr_labels* labels, const char* dimension, FunctionRef<Labels::Choice()> make) {
  return change(labels, [&](Labels& state) {
    state.choices.insert_or_assign(not_null(dimension, "dimension"), make());
  });
}

}  // namespace

zarr_status zarr_labels_new(zarr_labels** out) {
  return produce(out, [] { return new zarr_labels(); });
}

zarr_status zarr_labels_set_numbers(zarr_labels* labels, const char* dimension, size_t count,
                                    zarr_dtype memory_type, const void* values) {
  return choose(labels, dimension, [&] {
    const Bytes bytes =
        to_bytes(values, checked_list_length(count, "values"), "values", zarr_dtype_bytes(memory_type));
    return LabelList::of_numbers(to_type(memory_type), bytes.data(), count);
  });
}

zarr_status zarr_labels_set_strings(zarr_labels* labels, const char* dimension, size_t count,
                                    const char* const* values) {
  return choose(labels, dimension, [&] {
    const std::vector<std::string> texts = to_whole_texts(count, values, "values");
    return LabelList{{texts.begin(), texts.end()}};
  });
}

zarr_status zarr_labels_set_range(zarr_labels* labels, const char* dimension, double first, double last) {
  return zarr_labels_set_between(labels, dimension, ZARR_FLOAT64, &first, ZARR_FLOAT64, &last);
}

zarr_status zarr_labels_set_string_range(zarr_labels* labels, const char* dimension, const char* first,
                                         const char* last) {
  return zarr_labels_set_between(labels, dimension, ZARR_STRING, first, ZARR_STRING, last);
}

zarr_status zarr_labels_set_between(zarr_labels* labels, const char* dimension, zarr_dtype first_type,
                                    const void* first, zarr_dtype last_type, const void* last) {
  const auto to_end = [](zarr_dtype type, const void* end) {
    return end != nullptr ? std::optional(to_label(type, end, "end")) : std::nullopt;
  };
  return choose(labels, dimension, [&] {
    return LabelRange{to_end(first_type, first), to_end(last_type, last)};
  });
}

zarr_status zarr_labels_set_positions(zarr_labels* labels, const char* dimension, int64_t start,
                                      int64_t count, int64_t step) {
  return choose(labels, dimension, [&] { return to_range(start, count, step); });
}

zarr_status zarr_labels_set_nearest(zarr_labels* labels, const char* dimension, double tolerance) {
  return zarr_labels_set_tolerance(labels, dimension, ZARR_FLOAT64, &tolerance);
}

zarr_status zarr_labels_set_tolerance(zarr_labels* labels, const char* dimension, zarr_dtype memory_type,
                                      const void* tolerance) {
  return change(labels, [&](Labels& state) {
    state.tolerances[not_null(dimension, "dimension")] =
        LabelTolerance(to_label(memory_type, tolerance, "tolerance"));
  });
}

zarr_status zarr_labels_set_raw(zarr_labels* labels, int32_t raw) {
  return change(labels, [&](Labels& state) { state.raw = raw != 0; });
}

zarr_status zarr_labels_set_memory_layout(zarr_labels* labels, int32_t rank, const int64_t* shape,
                                          const int64_t* stride_bytes, int64_t offset_bytes) {
  return change(labels, [&](Labels& state) {
    state.memory = {to_shape(rank, shape, "shape"),
                    {to_shape(rank, stride_bytes, "stride_bytes"), offset_bytes}};
  });
}

zarr_status zarr_labels_copy(const zarr_labels* labels, zarr_labels** out) {
  return produce(out, [&] { return new zarr_labels{Guarded(*not_null(labels, "labels")->state.get())}; });
}

void zarr_labels_free(zarr_labels* labels) { delete labels; }
