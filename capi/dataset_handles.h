// The opaque handles of datasets.
#pragma once

#include "dataset/dataset.h"
#include "handles.h"

// Changed in place, since a copy for each of thousands of declarations would take quadratic time.
struct zarr_schema {
  zarr::core::Schema declared = {};
  mutable zarr::core::Mutex mutex = {};
  std::map<std::string, std::pair<std::unique_ptr<zarr::core::AttributeHolder>, zarr_attrs>> attrs = {};
};

struct zarr_labels {
  zarr::capi::Guarded<zarr::core::Labels> state;
};

struct zarr_dataset {
  zarr::core::Dataset dataset;
  zarr_attrs attrs{dataset.group()};
};

namespace zarr::capi {

inline Dataset& dataset_of(zarr_dataset* dataset) { return not_null(dataset, "dataset")->dataset; }

inline std::shared_ptr<const Labels> to_labels(const zarr_labels* labels) {
  return labels != nullptr ? labels->state.get() : std::make_shared<const Labels>();
}

inline zarr_status change_schema(zarr_schema* schema, FunctionRef<void(Schema&)> apply) {
  return guard([&] {
    const std::lock_guard lock(not_null(schema, "schema")->mutex);
    from_caller([&] { apply(schema->declared); });
  });
}

// One number, or for ZARR_STRING a text.
inline Label to_label(zarr_dtype type, const void* value, const char* name) {
  if (type == ZARR_STRING) return std::string(static_cast<const char*>(not_null(value, name)));
  return LabelList::of_numbers(to_type(type), not_null(value, name), 1).labels[0];
}

}  // namespace zarr::capi
