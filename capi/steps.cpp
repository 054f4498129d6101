#include "dataset_handles.h"

using namespace zarr::capi;

zarr_status zarr_dataset_steps(zarr_dataset* dataset, int64_t* out) {
  return get_value(out, [&] { return dataset_of(dataset).steps(); });
}

zarr_status zarr_dataset_lost_steps(zarr_dataset* dataset, int64_t* out) {
  return get_value(out, [&] { return dataset_of(dataset).lost_steps(); });
}

zarr_status zarr_dataset_set_growing(zarr_dataset* dataset, const char* dimension) {
  return guard([&] { dataset_of(dataset).set_growing(not_null(dimension, "dimension")); });
}

zarr_status zarr_dataset_begin_step(zarr_dataset* dataset, double time) {
  return zarr_dataset_begin_steps(dataset, 1, ZARR_FLOAT64, &time);
}

zarr_status zarr_dataset_begin_steps(zarr_dataset* dataset, size_t count, zarr_dtype memory_type,
                                     const void* labels) {
  return guard([&] {
    checked_bytes(count, 1, "labels");
    if (labels != nullptr) checked_list_length(count, "labels");
    const LabelList list =
        labels != nullptr ? LabelList::of_numbers(to_type(memory_type), labels, count) : LabelList();
    dataset_of(dataset).begin_steps(count, labels != nullptr ? &list.labels : nullptr);
  });
}

zarr_status zarr_dataset_begin_steps_strings(zarr_dataset* dataset, size_t count, const char* const* labels) {
  return guard([&] {
    const std::vector<std::string> texts = to_whole_texts(count, labels, "labels");
    const std::vector<Label> list(texts.begin(), texts.end());
    dataset_of(dataset).begin_steps(count, &list);
  });
}

zarr_status zarr_dataset_commit(zarr_dataset* dataset) {
  return guard([&] { commit_dataset(dataset_of(dataset)); });
}

zarr_status zarr_dataset_truncate(zarr_dataset* dataset, int64_t steps) {
  return guard([&] { dataset_of(dataset).truncate(steps); });
}

zarr_status zarr_dataset_truncate_after(zarr_dataset* dataset, double time) {
  return zarr_dataset_truncate_after_label(dataset, ZARR_FLOAT64, &time);
}

zarr_status zarr_dataset_truncate_after_label(zarr_dataset* dataset, zarr_dtype memory_type,
                                              const void* label) {
  return guard([&] { dataset_of(dataset).truncate_after(to_label(memory_type, label, "label")); });
}

zarr_status zarr_store_truncate_after(zarr_store* store, const char* date) {
  return guard([&] { truncate_after(not_null(store, "store")->hierarchy, not_null(date, "date")); });
}

zarr_status zarr_dataset_append(zarr_dataset* dataset, zarr_dataset* source) {
  return guard([&] { append_dataset(dataset_of(dataset), not_null(source, "source")->dataset); });
}
