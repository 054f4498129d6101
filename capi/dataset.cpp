#include "dataset/streams/stream_plan.h"
#include "dataset_handles.h"

using namespace zarr::capi;

namespace {

Schema copy_of(const zarr_schema* schema) {
  const std::lock_guard lock(not_null(schema, "schema")->mutex);
  return schema->declared;
}

zarr_dataset* new_dataset(zarr_store* store, const std::string& path, const StreamPlan* streams = nullptr) {
  auto* dataset = new zarr_dataset{Dataset(store->hierarchy, path, streams)};
  store->hierarchy->add_handle();
  return dataset;
}

zarr_status create(zarr_store* store, const char* path, const zarr_schema* schema, IfDeclared if_declared,
                   zarr_dataset** out) {
  return produce(out, [&] {
    const std::string normal = to_path(store, path);
    const auto [stored, streams] = separate_streams(copy_of(schema));
    declare(store->hierarchy, normal, stored, if_declared);
    return new_dataset(store, normal, streams ? &*streams : nullptr);
  });
}

Dataset::Name to_name(const char* name) { return name != nullptr ? Dataset::Name(name) : std::nullopt; }

}  // namespace

zarr_status zarr_dataset_create(zarr_store* store, const char* path, const zarr_schema* schema,
                                zarr_dataset** out) {
  return create(store, path, schema, IfDeclared::fail, out);
}

zarr_status zarr_dataset_open_or_create(zarr_store* store, const char* path, const zarr_schema* schema,
                                        zarr_dataset** out) {
  return create(store, path, schema, IfDeclared::keep, out);
}

zarr_status zarr_dataset_open(zarr_store* store, const char* path, zarr_dataset** out) {
  return produce(out, [&] { return new_dataset(store, to_path(store, path)); });
}

zarr_status zarr_dataset_add(zarr_dataset* dataset, const zarr_schema* schema, int32_t replace) {
  return guard([&] {
    dataset_of(dataset).add(copy_of(schema), replace != 0 ? IfDeclared::replace : IfDeclared::share);
  });
}

zarr_status zarr_dataset_refresh(zarr_dataset* dataset) {
  return guard([&] { dataset_of(dataset).refresh(); });
}

zarr_status zarr_dataset_flush(zarr_dataset* dataset) {
  return guard([&] {
    dataset_of(dataset).hierarchy().chunks().settle_with_others(dataset_of(dataset).group().path());
  });
}

zarr_status zarr_dataset_close(zarr_dataset* dataset) {
  return guard([&] {
    const std::unique_ptr<zarr_dataset> owned(dataset);
    if (owned) close_handle(owned->dataset.hierarchy(), [&] { owned->dataset.close(); });
  });
}

zarr_status zarr_dataset_dimensions(zarr_dataset* dataset, zarr_names** out) {
  return produce(out, [&] { return new zarr_names{dataset_of(dataset).dimension_names()}; });
}

zarr_status zarr_dataset_coordinates(zarr_dataset* dataset, zarr_names** out) {
  return produce(out, [&] { return new zarr_names{dataset_of(dataset).coordinate_names()}; });
}

zarr_status zarr_dataset_variables(zarr_dataset* dataset, zarr_names** out) {
  return produce(out, [&] { return new zarr_names{dataset_of(dataset).data_names()}; });
}

zarr_status zarr_dataset_dimension(zarr_dataset* dataset, const char* name, int64_t* length, int64_t* chunk,
                                   int32_t* grows) {
  return guard([&] {
    const Dimension dimension = dataset_of(dataset).dimension(not_null(name, "name"));
    set_if_wanted(length, dimension.length);
    set_if_wanted(chunk, dimension.found_chunk);
    set_if_wanted(grows, dimension.grows);
  });
}

zarr_status zarr_dataset_variable_dimensions(zarr_dataset* dataset, const char* name, zarr_names** out) {
  return produce(out,
                 [&] { return new zarr_names{dataset_of(dataset).dimensions_of(not_null(name, "name"))}; });
}

zarr_status zarr_dataset_dtype(zarr_dataset* dataset, const char* name, zarr_dtype* out) {
  return get_value(
      out, [&] { return dataset_of(dataset).variable(not_null(name, "name"))->packing().unpacked_type(); });
}

zarr_attrs* zarr_dataset_attrs(zarr_dataset* dataset) {
  return dataset != nullptr ? &dataset->attrs : nullptr;
}

zarr_status zarr_dataset_array(zarr_dataset* dataset, const char* name, zarr_array** out) {
  return produce(out, [&] {
    const auto variable = dataset_of(dataset).variable(not_null(name, "name"));
    return new_array({variable, &variable->array()}, variable.get());
  });
}

zarr_status zarr_dataset_shape(zarr_dataset* dataset, const char* name, const zarr_labels* labels,
                               int32_t* rank, int64_t* shape) {
  return guard([&] {
    const Shape lengths = dataset_of(dataset).shape(to_name(name), *to_labels(labels));
    *not_null(rank, "rank") = static_cast<int32_t>(lengths.size());
    copy_shape(lengths, *rank, shape, "shape");
  });
}

zarr_status zarr_dataset_positions(zarr_dataset* dataset, const char* dimension, const zarr_labels* labels,
                                   size_t count, int64_t* out) {
  return guard([&] {
    const Shape positions =
        dataset_of(dataset).positions(not_null(dimension, "dimension"), *to_labels(labels));
    if (positions.size() != count)
      throw Error(Kind::invalid_argument, positions.size(), " positions are selected, not ", count);
    std::copy(positions.begin(), positions.end(), to_span(out, count, "out").begin());
  });
}

zarr_status zarr_dataset_read(zarr_dataset* dataset, const char* name, const zarr_labels* labels,
                              zarr_dtype memory_type, void* buffer, size_t bytes) {
  return guard([&] {
    dataset_of(dataset).read(to_name(name), *to_labels(labels), to_type(memory_type),
                             to_span(static_cast<Byte*>(buffer), bytes, "buffer"));
  });
}

zarr_status zarr_dataset_write(zarr_dataset* dataset, const char* name, const zarr_labels* labels,
                               zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return guard([&] {
    dataset_of(dataset).write(to_name(name), *to_labels(labels), to_type(memory_type),
                              to_bytes(buffer, bytes, "buffer"));
  });
}

zarr_status zarr_dataset_read_strings(zarr_dataset* dataset, const char* name, const zarr_labels* labels,
                                      zarr_strings** out) {
  return produce(out, [&] {
    return new zarr_strings{
        Strings::of(dataset_of(dataset).read_texts(not_null(name, "name"), *to_labels(labels)))};
  });
}

zarr_status zarr_dataset_write_strings(zarr_dataset* dataset, const char* name, const zarr_labels* labels,
                                       size_t count, const char* const* values) {
  return guard([&] {
    dataset_of(dataset).write_texts(not_null(name, "name"), *to_labels(labels),
                                    to_whole_texts(count, values, "values"));
  });
}

zarr_status zarr_dataset_read_durations(zarr_dataset* dataset, const char* name, const zarr_labels* labels,
                                        const char* unit, size_t count, int64_t* out) {
  return guard([&] {
    dataset_of(dataset).read_durations(not_null(name, "name"), *to_labels(labels), not_null(unit, "unit"),
                                       to_span(out, count, "out"));
  });
}
