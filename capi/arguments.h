// Checks and translates the arguments and results of C functions.
#pragma once

#include <optional>
#include <string>

#include "base/json/json.h"
#include "base/key.h"
#include "chunks/values.h"
#include "guard.h"
#include "metadata/fixed_text.h"
#include "store/store.h"

namespace zarr::capi {

template <class T>
T* not_null(T* pointer, const char* name) {
  if (pointer == nullptr) throw Error(Kind::invalid_argument, "the argument ", name, " is NULL");
  return pointer;
}

// Nulls `*out` first, so that the caller can release it after any failure.
template <class T, class Make>
zarr_status produce(T** out, const Make& make) noexcept {
  return guard([&] {
    *not_null(out, "out") = nullptr;
    *out = make();
  });
}

template <class T, class Get>
zarr_status get_value(T* out, const Get& get) noexcept {
  return guard([&] { *not_null(out, "out") = static_cast<T>(get()); });
}

template <class T, class Value>
void set_if_wanted(T* out, Value value) {
  if (out != nullptr) *out = static_cast<T>(value);
}

// The bytes of `count` items. Throws if no memory could hold them, as for a negative count that became
// unsigned.
size_t checked_bytes(size_t count, size_t item_bytes, const char* name);
// For texts, handles and the like, of which the library makes an object each.
size_t checked_list_length(size_t count, const char* name);

// Every pointer with a count goes through here. It may be NULL if there is nothing to point at. Each of the
// `count` items is `width` values.
template <class T>
std::span<T> to_span(T* items, size_t count, const char* name, size_t width = 1) {
  size_t length = 0;
  if constexpr (std::is_pointer_v<T>) {
    length = checked_list_length(count, name) * width;
  } else {
    length = checked_bytes(count, width * sizeof(T), name) / sizeof(T);
  }
  return {length == 0 ? items : not_null(items, name), length};
}

size_t to_rank(int32_t rank);
// Of what is appended from the caller's memory.
int64_t to_length(int64_t length);
Range to_range(int64_t start, int64_t count, int64_t step);
ShapeView to_view(int32_t rank, const int64_t* values, const char* name);
Shape to_shape(int32_t rank, const int64_t* values, const char* name);
void copy_shape(ShapeView shape, int32_t rank, int64_t* out, const char* name = "out");

// Empty for ZARR_STORED.
std::optional<Type> to_type(zarr_dtype type);
// For a new array, whose type the code must tell in full.
std::optional<DataType> to_plain_type(zarr_dtype type);
DataType to_named_type(const char* text, const char* name);
int to_format(int32_t format);
Json to_json(const char* text, const char* name);
Json to_json_object(const char* text, const char* name);
std::vector<std::string> to_texts(size_t count, const char* const* texts, const char* name);

// None of which may be NULL.
std::vector<std::string> to_whole_texts(size_t count, const char* const* texts, const char* name);

Bytes to_bytes(const void* data, size_t count, const char* name, size_t item_bytes = 1);
BufferDestination to_destination(zarr_dtype memory_type, void* buffer, size_t bytes);
BufferInput to_input(zarr_dtype memory_type, const void* buffer, size_t bytes);
StringInput to_input(size_t count, const int64_t* offsets, const char* data);

// For zarr_free().
char* new_text(std::string_view text);
zarr_status produce_bytes(void** out, size_t* out_bytes,
                          FunctionRef<void(FunctionRef<MutableBytes(size_t)>)> fill) noexcept;

}  // namespace zarr::capi
