// Datasets through the C API, for tests.
#pragma once

#include <cmath>

#include "support/api.h"

namespace test {

using Reals = std::vector<double>;
using Schema = Owned<zarr_schema, zarr_schema_free>;
using Dataset = Owned<zarr_dataset, zarr_dataset_close>;

inline Schema parse_schema(const std::string& json, int format = 0) {
  Schema schema;
  ok(zarr_schema_from_json(json.c_str(), schema.out()));
  ok(zarr_schema_set_format(schema, format));
  return schema;
}

inline zarr_status try_declare(zarr_store* store, const std::string& json, int format = 0,
                               decltype(&zarr_dataset_create) create = zarr_dataset_create) {
  Schema schema;
  Dataset dataset;
  const zarr_status status = zarr_schema_from_json(json.c_str(), schema.out());
  if (status != ZARR_OK) return status;
  ok(zarr_schema_set_format(schema, format));
  return create(store, "", schema, dataset.out());
}

inline Dataset declare(zarr_store* store, const std::string& json, int format = 0, const char* path = "") {
  Dataset dataset;
  ok(zarr_dataset_open_or_create(store, path, parse_schema(json, format), dataset.out()));
  return dataset;
}

inline Dataset open_dataset(zarr_store* store, const char* path = "") {
  Dataset dataset;
  ok(zarr_dataset_open(store, path, dataset.out()));
  return dataset;
}

inline Array array_of(zarr_dataset* dataset, const char* name) {
  Array array;
  ok(zarr_dataset_array(dataset, name, array.out()));
  return array;
}

inline std::vector<const char*> pointers(const Texts& texts) {
  std::vector<const char*> result;
  for (const std::string& text : texts) result.push_back(text.c_str());
  return result;
}

class Labels {
 public:
  Labels() { ok(zarr_labels_new(labels_.out())); }
  operator zarr_labels*() const { return labels_; }

  template <class T = double>
  const Labels& at(const char* dimension, const std::vector<T>& values) const {
    return set(zarr_labels_set_numbers(labels_, dimension, values.size(), dtype_of<T>, values.data()));
  }
  const Labels& named(const char* dimension, const Texts& texts) const {
    return set(zarr_labels_set_strings(labels_, dimension, texts.size(), pointers(texts).data()));
  }
  const Labels& from(const char* dimension, double first, double last) const {
    return set(zarr_labels_set_range(labels_, dimension, first, last));
  }
  const Labels& during(const char* dimension, const char* first, const char* last) const {
    return set(zarr_labels_set_string_range(labels_, dimension, first, last));
  }
  const Labels& place(const char* dimension, int64_t start, int64_t count = 1) const {
    return set(zarr_labels_set_positions(labels_, dimension, start, count, 1));
  }
  const Labels& near(const char* dimension, double tolerance = INFINITY) const {
    return set(zarr_labels_set_nearest(labels_, dimension, tolerance));
  }
  const Labels& raw() const { return set(zarr_labels_set_raw(labels_, 1)); }

 private:
  const Labels& set(zarr_status status) const {
    ok(status);
    return *this;
  }

  Owned<zarr_labels, zarr_labels_free> labels_;
};

inline zarr_status try_get(zarr_dataset* dataset, const char* name, const zarr_labels* labels,
                           Reals& values) {
  Shape shape(ZARR_MAX_RANK);
  int32_t axes = 0;
  if (const zarr_status status = zarr_dataset_shape(dataset, name, labels, &axes, shape.data()))
    return status;
  shape.resize(axes);
  values.resize(count(shape));
  return zarr_dataset_read(dataset, name, labels, ZARR_FLOAT64, values.data(),
                           values.size() * sizeof(double));
}

inline zarr_status try_get(zarr_dataset* dataset, const char* name, const zarr_labels* labels) {
  Reals values;
  return try_get(dataset, name, labels, values);
}

inline Reals get(zarr_dataset* dataset, const char* name, const zarr_labels* labels = nullptr) {
  Reals values;
  ok(try_get(dataset, name, labels, values));
  return values;
}

inline zarr_status try_set(zarr_dataset* dataset, const char* name, const Reals& values,
                           const zarr_labels* labels = nullptr) {
  return zarr_dataset_write(dataset, name, labels, ZARR_FLOAT64, values.data(),
                            values.size() * sizeof(double));
}

inline void set(zarr_dataset* dataset, const char* name, const Reals& values,
                const zarr_labels* labels = nullptr) {
  ok(try_set(dataset, name, values, labels));
}

inline int64_t steps_of(zarr_dataset* dataset) { return value_of<int64_t>(zarr_dataset_steps, dataset); }

// Equal, where NaN equals NaN.
inline auto are(const Reals& values) { return testing::Pointwise(testing::NanSensitiveDoubleEq(), values); }

}  // namespace test
