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
  return choose(labels, dimension, [&] { return LabelRange{Number::of_real(first), Number::of_real(last)}; });
}

zarr_status zarr_labels_set_string_range(zarr_labels* labels, const char* dimension, const char* first,
                                         const char* last) {
  const auto to_end = [](const char* text) {
    return text != nullptr ? std::optional<Label>(text) : std::nullopt;
  };
  return choose(labels, dimension, [&] { return LabelRange{to_end(first), to_end(last)}; });
}

zarr_status zarr_labels_set_positions(zarr_labels* labels, const char* dimension, int64_t start,
                                      int64_t count, int64_t step) {
  return choose(labels, dimension, [&] { return to_range(start, count, step); });
}

zarr_status zarr_labels_set_nearest(zarr_labels* labels, const char* dimension, double tolerance) {
  return change(labels, [&](Labels& state) {
    if (!(tolerance >= 0)) throw Error(Kind::invalid_argument, "the tolerance cannot be ", tolerance);
    state.tolerances[not_null(dimension, "dimension")] = tolerance;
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
