#include "codec/codec_text.h"
#include "dataset/step_guard.h"
#include "handles.h"
#include "metadata/type_names.h"
#include "tree/appender.h"
#include "tree/create.h"
#include "tree/read.h"
#include "tree/resize.h"
#include "tree/storage.h"
#include "tree/stored_chunks.h"

using namespace zarr::capi;

namespace {

zarr_array* open_array(zarr_store* store, const std::string& path) {
  return new_array(std::make_shared<Array>(store->hierarchy, path));
}

zarr_status create(zarr_store* store, const char* path, const zarr_builder* builder, IfExists if_exists,
                   zarr_array** out) {
  return produce(out, [&] {
    const std::string normal = to_path(store, path);
    create_array(hierarchy_of(store), normal, *not_null(builder, "builder")->state.get(), if_exists);
    return open_array(store, normal);
  });
}

// The rank comes first, since it says how many values the pointers have.
Query to_box(Array& array, int32_t rank, const int64_t* start, const int64_t* count) {
  require_same_rank(to_rank(rank), array.layout()->metadata.rank());
  return Query::box(to_view(rank, start, "start"), to_view(rank, count, "count"));
}

template <class Get>
auto from_layout(zarr_array* array, const Get& get) {
  return with_array(array, [&](Array& node) { return get(*node.layout()); });
}

zarr_status get_shape(zarr_array* array, int32_t rank, int64_t* out, FunctionRef<Shape(const Layout&)> get) {
  return guard(
      [&] { from_layout(array, [&](const Layout& layout) { copy_shape(get(layout), rank, out); }); });
}

size_t element_bytes(const Layout& layout) {
  return layout.metadata.type.is_variable() ? 0 : layout.metadata.type.size;
}

}  // namespace

zarr_status zarr_array_create(zarr_store* store, const char* path, const zarr_builder* builder,
                              zarr_array** out) {
  return create(store, path, builder, IfExists::fail, out);
}

zarr_status zarr_array_open_or_create(zarr_store* store, const char* path, const zarr_builder* builder,
                                      zarr_array** out) {
  return create(store, path, builder, IfExists::keep, out);
}

zarr_status zarr_array_create_json(zarr_store* store, const char* path, const char* metadata,
                                   zarr_array** out) {
  return produce(out, [&] {
    const std::string normal = to_path(store, path);
    Hierarchy& hierarchy = hierarchy_of(store);
    create_array(hierarchy, normal, hierarchy.store().with_error_context(normal, [&] {
      return to_json_object(metadata, "metadata");
    }));
    return open_array(store, normal);
  });
}

zarr_status zarr_array_open(zarr_store* store, const char* path, zarr_array** out) {
  return produce(out, [&] { return open_array(store, to_path(store, path)); });
}

zarr_status zarr_array_open_many(zarr_store* store, size_t count, const char* const* paths,
                                 zarr_array** out) {
  return guard([&] {
    std::ranges::fill(to_span(out, count, "out"), nullptr);
    Hierarchy& hierarchy = hierarchy_of(store);
    std::vector<std::string> normal;
    for (const char* path : to_span(paths, count, "paths")) normal.push_back(to_path(store, path, "paths"));
    std::vector<std::unique_ptr<zarr_array>> handles;
    for (const auto& array : open_arrays(store->hierarchy, normal)) {
      handles.push_back(array ? std::make_unique<zarr_array>(zarr_array{array, {*array}}) : nullptr);
    }
    for (auto& handle : handles) {
      if (handle) hierarchy.add_handle();
      *out++ = handle.release();
    }
  });
}

zarr_status zarr_array_refresh(zarr_array* array) {
  return guard([&] { array_of(array).refresh(); });
}

zarr_status zarr_array_flush(zarr_array* array) {
  return guard([&] { array_of(array).hierarchy().chunks().settle_with_others(array_of(array).path()); });
}

zarr_status zarr_array_close(zarr_array* array) {
  return guard([&] {
    const std::unique_ptr<zarr_array> owned(array);
    if (!owned) return;
    Hierarchy& hierarchy = owned->node->hierarchy();
    close_handle(hierarchy, [&] { hierarchy.chunks().settle_visible(owned->node->path()); });
  });
}

zarr_status zarr_array_read(zarr_array* array, int32_t rank, const int64_t* start, const int64_t* count,
                            zarr_dtype memory_type, void* buffer, size_t bytes) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      const Query box = to_box(node, rank, start, count);
      auto destination = to_destination(memory_type, buffer, bytes);
      read_array(node, &box, destination);
    });
  });
}

zarr_status zarr_array_write(zarr_array* array, int32_t rank, const int64_t* start, const int64_t* count,
                             zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      const Query box = to_box(node, rank, start, count);
      auto input = to_input(memory_type, buffer, bytes);
      require_no_committed_step(node, &box);
      write_array(node.snapshot(), &box, input);
    });
  });
}

zarr_status zarr_array_resize(zarr_array* array, int32_t rank, const int64_t* shape) {
  return guard(
      [&] { with_array(array, [&](Array& node) { resize_array(node, to_shape(rank, shape, "shape")); }); });
}

zarr_status zarr_array_append(zarr_array* array, int32_t axis, int64_t length, zarr_dtype memory_type,
                              const void* buffer, size_t bytes) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      auto input = to_input(memory_type, buffer, bytes);
      Appender::append(node, axis, to_length(length), input);
    });
  });
}

zarr_status zarr_array_rank(zarr_array* array, int32_t* out) {
  return get_value(out, [&] { return array_of(array).layout()->metadata.rank(); });
}

zarr_status zarr_array_shape(zarr_array* array, int32_t rank, int64_t* out) {
  return get_shape(array, rank, out, [](const Layout& layout) { return layout.metadata.shape; });
}

zarr_status zarr_array_chunks(zarr_array* array, int32_t rank, int64_t* out) {
  return get_shape(array, rank, out, [](const Layout& layout) {
    return layout.inner_shape().value_or(layout.stored_shape(ZARR_IRREGULAR));
  });
}

zarr_status zarr_array_shards(zarr_array* array, int32_t rank, int64_t* out) {
  return get_shape(array, rank, out, [](const Layout& layout) {
    return layout.inner_shape() ? layout.stored_shape(ZARR_IRREGULAR) : Shape(layout.metadata.rank());
  });
}

zarr_status zarr_array_dtype(zarr_array* array, zarr_dtype* out) {
  return get_value(out, [&] { return array_of(array).layout()->metadata.type.code; });
}

zarr_status zarr_array_element_bytes(zarr_array* array, size_t* out) {
  return get_value(out, [&] { return from_layout(array, element_bytes); });
}

zarr_status zarr_array_data_type(zarr_array* array, char** out) {
  return produce(out, [&] { return new_text(print_type_text(array_of(array).layout()->metadata.type)); });
}

zarr_status zarr_array_field_names(zarr_array* array, zarr_names** out) {
  return produce(out, [&] {
    std::vector<std::string> names;
    for (const Field& field : flat_fields(array_of(array).layout()->metadata.type))
      names.push_back(field.name);
    return new zarr_names{std::move(names)};
  });
}

zarr_status zarr_array_field(zarr_array* array, size_t index, zarr_dtype* type, size_t* offset_bytes,
                             size_t* value_bytes, size_t* count) {
  return guard([&] {
    from_layout(array, [&](const Layout& layout) {
      const std::vector<Field> fields = flat_fields(layout.metadata.type);
      if (index >= fields.size())
        throw Error(Kind::invalid_argument, "there is no field ", index, " among ", fields.size());
      size_t offset = 0;
      for (size_t i = 0; i < index; ++i) offset += fields[i].size();
      set_if_wanted(type, fields[index].type.code);
      set_if_wanted(offset_bytes, offset);
      set_if_wanted(value_bytes, fields[index].type.size);
      set_if_wanted(count, element_count(fields[index].shape));
    });
  });
}

zarr_status zarr_array_codec(zarr_array* array, char** out) {
  return produce(out, [&] {
    return from_layout(array,
                       [](const Layout& layout) { return new_text(print_codec_text(layout.codecs())); });
  });
}

zarr_status zarr_array_has_fill_value(zarr_array* array, int32_t* out) {
  return get_value(out, [&] { return array_of(array).layout()->metadata.fill.has_value(); });
}

zarr_status zarr_array_fill_value(zarr_array* array, zarr_dtype memory_type, void* buffer, size_t bytes) {
  return guard([&] {
    auto destination = to_destination(memory_type, buffer, bytes);
    read_fill_value(array_of(array), destination);
  });
}

zarr_status zarr_array_dimension_names(zarr_array* array, zarr_names** out) {
  return produce(out, [&] {
    return with_array(array,
                      [](Array& node) { return new zarr_names{node.layout()->metadata.dimension_names}; });
  });
}

zarr_status zarr_array_format(zarr_array* array, int32_t* out) {
  return get_value(out, [&] { return array_of(array).layout()->metadata.format; });
}

zarr_status zarr_array_metadata_json(zarr_array* array, char** out) {
  return produce(out, [&] { return new_text(array_of(array).document().indented()); });
}

zarr_status zarr_array_memory_bytes(zarr_array* array, int64_t* out) {
  return get_value(out, [&] {
    return from_layout(
        array, [](const Layout& layout) { return byte_count(layout.metadata.shape, element_bytes(layout)); });
  });
}

zarr_status zarr_array_storage(zarr_array* array, int64_t* stored_chunks, int64_t* stored_bytes) {
  return guard([&] {
    const Storage storage = measure_storage(array_of(array), stored_bytes != nullptr);
    set_if_wanted(stored_chunks, storage.chunks);
    set_if_wanted(stored_bytes, storage.bytes);
  });
}

zarr_status zarr_array_stored_elements(zarr_array* array, int64_t* out) {
  return get_value(out, [&] { return count_stored_elements(array_of(array)); });
}

zarr_attrs* zarr_array_attrs(zarr_array* array) { return array != nullptr ? &array->attrs : nullptr; }
