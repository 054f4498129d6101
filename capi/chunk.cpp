#include "chunks/checked_write.h"
#include "dataset/step_guard.h"
#include "handles.h"
#include "tree/read.h"
#include "tree/stored_chunks.h"

using namespace zarr::capi;

namespace {

// A chunk as the caller named it: by its index, or by its key.
struct ByIndex {
  int32_t rank;
  const int64_t* index;

  Shape operator()(Array&) const { return to_shape(rank, index, "index"); }
};

struct ByKey {
  const char* key;

  Shape operator()(Array& array) const { return array.layout()->index_of_key(not_null(key, "key")); }
};

using Naming = FunctionRef<Shape(Array&)>;

Shape writable_chunk(Array& array, Naming naming) {
  Shape index = naming(array);
  require_no_committed_step_in_chunk(array, index);
  return index;
}

zarr_status read_decoded(zarr_array* array, Naming naming, zarr_dtype memory_type, void* buffer,
                         size_t bytes) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      auto destination = to_destination(memory_type, buffer, bytes);
      read_chunk(node, naming(node), destination);
    });
  });
}

zarr_status write_decoded(zarr_array* array, Naming naming, zarr_dtype memory_type, const void* buffer,
                          size_t bytes) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      auto input = to_input(memory_type, buffer, bytes);
      write_chunk(node.snapshot(), writable_chunk(node, naming), input);
    });
  });
}

zarr_status read_encoded(zarr_array* array, Naming naming, void** out, size_t* out_bytes) {
  return produce_bytes(out, out_bytes, [&](auto allocate) {
    with_array(array, [&](Array& node) { get_stored_chunk(node, naming(node), allocate); });
  });
}

zarr_status write_encoded(zarr_array* array, Naming naming, const void* encoded, size_t bytes) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      put_stored_chunk(node, writable_chunk(node, naming), to_bytes(encoded, bytes, "encoded"));
    });
  });
}

std::optional<Shape> to_optional_index(int32_t rank, const int64_t* index) {
  to_rank(rank);
  return index != nullptr ? std::optional(to_shape(rank, index, "index")) : std::nullopt;
}

void encode_into(const char* metadata, int32_t rank, const int64_t* index, WriteInput&& input,
                 FunctionRef<MutableBytes(size_t)> allocate) {
  const Buffer encoded =
      encode_chunk(to_json_object(metadata, "metadata"), to_optional_index(rank, index), input);
  copy_bytes(encoded.span(), allocate(encoded.size()).data());
}

void decode_into(const char* metadata, int32_t rank, const int64_t* index, const void* encoded,
                 size_t encoded_bytes, Destination& destination) {
  decode_chunk(to_json_object(metadata, "metadata"), to_optional_index(rank, index),
               to_bytes(encoded, encoded_bytes, "encoded"), destination);
}

Shape grid_shape(Array& array) {
  const auto layout = array.layout();
  return layout->grid.counts(layout->metadata.shape);
}

}  // namespace

zarr_status zarr_array_grid_shape(zarr_array* array, int32_t rank, int64_t* out) {
  return guard([&] { with_array(array, [&](Array& node) { copy_shape(grid_shape(node), rank, out); }); });
}

zarr_status zarr_array_chunk_count(zarr_array* array, int64_t* out) {
  return get_value(
      out, [&] { return with_array(array, [](Array& node) { return element_count(grid_shape(node)); }); });
}

zarr_status zarr_array_stored_chunks(zarr_array* array, zarr_names** out) {
  return produce(out, [&] { return new zarr_names{stored_chunk_keys(array_of(array))}; });
}

zarr_status zarr_array_chunk_box(zarr_array* array, int32_t rank, const int64_t* index, int64_t* start,
                                 int64_t* shape) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      const auto layout = node.layout();
      const ShapeView chunk = to_view(rank, index, "index");
      layout->check_index(chunk);
      copy_shape(layout->grid.chunk_start(chunk), rank, start, "start");
      copy_shape(layout->grid.chunk_shape(chunk), rank, shape, "shape");
    });
  });
}

zarr_status zarr_array_chunk_key(zarr_array* array, int32_t rank, const int64_t* index, char** out) {
  return produce(out, [&] {
    return with_array(array,
                      [&](Array& node) { return new_text(chunk_key(node, to_view(rank, index, "index"))); });
  });
}

zarr_status zarr_array_chunk_index(zarr_array* array, const char* key, int32_t rank, int64_t* out) {
  return guard([&] { with_array(array, [&](Array& node) { copy_shape(ByKey{key}(node), rank, out); }); });
}

zarr_status zarr_array_read_chunk(zarr_array* array, int32_t rank, const int64_t* index,
                                  zarr_dtype memory_type, void* buffer, size_t bytes) {
  return read_decoded(array, ByIndex{rank, index}, memory_type, buffer, bytes);
}

zarr_status zarr_array_read_chunk_by_key(zarr_array* array, const char* key, zarr_dtype memory_type,
                                         void* buffer, size_t bytes) {
  return read_decoded(array, ByKey{key}, memory_type, buffer, bytes);
}

zarr_status zarr_array_read_chunk_strings(zarr_array* array, int32_t rank, const int64_t* index,
                                          zarr_strings** out) {
  return produce(out, [&] {
    return with_array(array, [&](Array& node) {
      return new_strings(
          [&](Destination& destination) { read_chunk(node, to_view(rank, index, "index"), destination); });
    });
  });
}

zarr_status zarr_array_write_chunk(zarr_array* array, int32_t rank, const int64_t* index,
                                   zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return write_decoded(array, ByIndex{rank, index}, memory_type, buffer, bytes);
}

zarr_status zarr_array_write_chunk_by_key(zarr_array* array, const char* key, zarr_dtype memory_type,
                                          const void* buffer, size_t bytes) {
  return write_decoded(array, ByKey{key}, memory_type, buffer, bytes);
}

zarr_status zarr_array_write_chunk_strings(zarr_array* array, int32_t rank, const int64_t* index,
                                           size_t count, const int64_t* offsets, const char* data) {
  return guard([&] {
    with_array(array, [&](Array& node) {
      auto input = to_input(count, offsets, data);
      write_chunk(node.snapshot(), writable_chunk(node, ByIndex{rank, index}), input);
    });
  });
}

zarr_status zarr_array_read_encoded(zarr_array* array, int32_t rank, const int64_t* index, void** out,
                                    size_t* out_bytes) {
  return read_encoded(array, ByIndex{rank, index}, out, out_bytes);
}

zarr_status zarr_array_read_encoded_by_key(zarr_array* array, const char* key, void** out,
                                           size_t* out_bytes) {
  return read_encoded(array, ByKey{key}, out, out_bytes);
}

zarr_status zarr_array_write_encoded(zarr_array* array, int32_t rank, const int64_t* index,
                                     const void* encoded, size_t bytes) {
  return write_encoded(array, ByIndex{rank, index}, encoded, bytes);
}

zarr_status zarr_array_write_encoded_by_key(zarr_array* array, const char* key, const void* encoded,
                                            size_t bytes) {
  return write_encoded(array, ByKey{key}, encoded, bytes);
}

zarr_status zarr_chunk_encode(const char* metadata, int32_t rank, const int64_t* index,
                              zarr_dtype memory_type, const void* buffer, size_t bytes, void** out,
                              size_t* out_bytes) {
  return produce_bytes(out, out_bytes, [&](auto allocate) {
    encode_into(metadata, rank, index, to_input(memory_type, buffer, bytes), allocate);
  });
}

zarr_status zarr_chunk_encode_strings(const char* metadata, int32_t rank, const int64_t* index, size_t count,
                                      const int64_t* offsets, const char* data, void** out,
                                      size_t* out_bytes) {
  return produce_bytes(out, out_bytes, [&](auto allocate) {
    encode_into(metadata, rank, index, to_input(count, offsets, data), allocate);
  });
}

zarr_status zarr_chunk_decode(const char* metadata, int32_t rank, const int64_t* index, const void* encoded,
                              size_t encoded_bytes, zarr_dtype memory_type, void* buffer, size_t bytes) {
  return guard([&] {
    auto destination = to_destination(memory_type, buffer, bytes);
    decode_into(metadata, rank, index, encoded, encoded_bytes, destination);
  });
}

zarr_status zarr_chunk_decode_strings(const char* metadata, int32_t rank, const int64_t* index,
                                      const void* encoded, size_t encoded_bytes, zarr_strings** out) {
  return produce(out, [&] {
    return new_strings([&](Destination& destination) {
      decode_into(metadata, rank, index, encoded, encoded_bytes, destination);
    });
  });
}
