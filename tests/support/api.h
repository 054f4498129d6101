// The C API with automatic release, for tests. A call that should succeed throws if it fails.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <zarr.h>

#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

namespace test {

using testing::ElementsAre;
using testing::HasSubstr;
using Shape = std::vector<int64_t>;
using Ints = std::vector<int32_t>;
using Texts = std::vector<std::string>;
using Options = std::vector<std::pair<const char*, const char*>>;

inline void ok(zarr_status status) {
  if (status != ZARR_OK)
    throw std::runtime_error(std::string(zarr_status_name(status)) + ": " + zarr_last_error());
}

inline testing::AssertionResult fails(zarr_status status, zarr_status expected, const Texts& words = {}) {
  const std::string message = zarr_last_error();
  bool matches = status == expected;
  for (const std::string& word : words) matches = matches && message.find(word) != std::string::npos;
  return testing::AssertionResult(matches) << zarr_status_name(status) << ": " << message;
}

template <class T, auto Release>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : pointer_(other.release()) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(pointer_, other.pointer_);
    return *this;
  }
  ~Owned() { Release(pointer_); }

  operator T*() const { return pointer_; }
  T** out() {
    Release(release());
    return &pointer_;
  }
  T* release() { return std::exchange(pointer_, nullptr); }

 private:
  T* pointer_ = nullptr;
};

using Store = Owned<zarr_store, zarr_store_close>;
using Array = Owned<zarr_array, zarr_array_close>;
using Group = Owned<zarr_group, zarr_group_close>;
using Builder = Owned<zarr_builder, zarr_builder_free>;
using Selection = Owned<zarr_selection, zarr_selection_free>;
using OptionSet = Owned<zarr_options, zarr_options_free>;

inline int32_t rank(const Shape& shape) { return static_cast<int32_t>(shape.size()); }
inline size_t count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>());
}

// These call get(arguments..., out) and return what it gave.
template <class T, class Get, class... Arguments>
T value_of(Get get, Arguments&&... arguments) {
  T value{};
  ok(get(arguments..., &value));
  return value;
}

template <class Get, class... Arguments>
std::string text_of(Get get, Arguments&&... arguments) {
  Owned<char, zarr_free> text;
  ok(get(arguments..., text.out()));
  return static_cast<char*>(text);
}

template <class Get, class... Arguments>
std::string bytes_of(Get get, Arguments&&... arguments) {
  Owned<void, zarr_free> bytes;
  size_t size = 0;
  ok(get(arguments..., bytes.out(), &size));
  return {static_cast<char*>(static_cast<void*>(bytes)), size};
}

template <class Get, class... Arguments>
Texts names_of(Get get, Arguments&&... arguments) {
  Owned<zarr_names, zarr_names_free> names;
  ok(get(arguments..., names.out()));
  Texts texts;
  for (size_t i = 0; i < zarr_names_count(names); ++i) texts.emplace_back(zarr_names_at(names, i));
  return texts;
}

template <class Get, class... Arguments>
Texts strings_of(Get get, Arguments&&... arguments) {
  Owned<zarr_strings, zarr_strings_free> strings;
  ok(get(arguments..., strings.out()));
  const int64_t* offsets = zarr_strings_offsets(strings);
  Texts texts;
  for (size_t i = 0; i < zarr_strings_count(strings); ++i)
    texts.emplace_back(zarr_strings_data(strings) + offsets[i], offsets[i + 1] - offsets[i]);
  return texts;
}

inline Shape shape_of(zarr_array* array, decltype(&zarr_array_shape) get = zarr_array_shape) {
  Shape shape(value_of<int32_t>(zarr_array_rank, array));
  ok(get(array, rank(shape), shape.data()));
  return shape;
}

inline OptionSet make_options(const Options& options) {
  OptionSet set;
  ok(zarr_options_new(set.out()));
  for (const auto& [key, value] : options) ok(zarr_options_set(set, key, value));
  return set;
}

inline Store open_store(const std::string& url = "memory://", const char* mode = "a",
                        const Options& options = {}) {
  Store store;
  ok(zarr_store_open(url.c_str(), mode, make_options(options), store.out()));
  return store;
}

inline Array open_array(zarr_store* store, const char* path = "v") {
  Array array;
  ok(zarr_array_open(store, path, array.out()));
  return array;
}

inline Group open_group(zarr_store* store, const char* path = "") {
  Group group;
  ok(zarr_group_open(store, path, group.out()));
  return group;
}

struct Spec {
  Shape shape = {4};
  Shape chunks = {};
  Shape shards = {};
  const char* codec = nullptr;
  const char* type = "int32";
  int format = 0;
  std::optional<int32_t> fill = {};
};

inline Builder make_builder(const Spec& spec) {
  Builder builder;
  ok(zarr_builder_new(ZARR_STORED, rank(spec.shape), spec.shape.data(), builder.out()));
  ok(zarr_builder_set_data_type(builder, spec.type));
  ok(zarr_builder_set_format(builder, spec.format));
  if (!spec.chunks.empty()) ok(zarr_builder_set_chunks(builder, rank(spec.chunks), spec.chunks.data()));
  if (!spec.shards.empty()) ok(zarr_builder_set_shards(builder, rank(spec.shards), spec.shards.data()));
  if (spec.codec != nullptr) ok(zarr_builder_set_codec(builder, spec.codec));
  if (spec.fill) ok(zarr_builder_set_fill_value(builder, ZARR_INT32, &*spec.fill, sizeof(int32_t)));
  return builder;
}

inline Array create(zarr_store* store, const Spec& spec, const char* path = "v") {
  Array array;
  ok(zarr_array_create(store, path, make_builder(spec), array.out()));
  return array;
}

template <class T>
constexpr zarr_dtype dtype_of = std::is_same_v<T, double>    ? ZARR_FLOAT64
                                : std::is_same_v<T, float>   ? ZARR_FLOAT32
                                : std::is_same_v<T, int32_t> ? ZARR_INT32
                                                             : ZARR_STORED;

// An empty box is the whole array.
struct Box {
  Shape start = {};
  Shape count = {};

  Box within(zarr_array* array) const {
    return start.empty() ? Box{Shape(shape_of(array).size()), shape_of(array)} : *this;
  }
};

template <class T = int32_t>
zarr_status try_read(zarr_array* array, std::vector<T>& values, const Box& part = {}) {
  const Box box = part.within(array);
  values.resize(count(box.count));
  return zarr_array_read(array, rank(box.start), box.start.data(), box.count.data(), dtype_of<T>,
                         values.data(), values.size() * sizeof(T));
}

inline zarr_status try_read(zarr_array* array, const Box& part = {}) {
  std::vector<double> values;
  return try_read(array, values, part);
}

template <class T = int32_t>
std::vector<T> read(zarr_array* array, const Box& part = {}) {
  std::vector<T> values;
  ok(try_read(array, values, part));
  return values;
}

template <class T = int32_t>
zarr_status try_write(zarr_array* array, const std::vector<T>& values, const Box& part = {}) {
  const Box box = part.within(array);
  return zarr_array_write(array, rank(box.start), box.start.data(), box.count.data(), dtype_of<T>,
                          values.data(), values.size() * sizeof(T));
}

template <class T = int32_t>
void write(zarr_array* array, const std::vector<T>& values, const Box& part = {}) {
  ok(try_write(array, values, part));
}

inline void resize(zarr_array* array, const Shape& shape) {
  ok(zarr_array_resize(array, rank(shape), shape.data()));
}

// 1, 2, 3, ...
inline Ints counting(size_t size) {
  Ints values(size);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

struct Packed {
  explicit Packed(const Texts& texts) : count(texts.size()) {
    for (const std::string& text : texts) offsets.push_back(static_cast<int64_t>((data += text).size()));
  }

  size_t count;
  Shape offsets{0};
  std::string data;
};

inline zarr_status try_write_strings(zarr_array* array, const Texts& texts,
                                     const zarr_selection* selection = nullptr) {
  const Packed packed(texts);
  return zarr_array_write_strings(array, selection, packed.count, packed.offsets.data(), packed.data.data());
}

inline void put(zarr_store* store, const std::string& key, const std::string& value) {
  ok(zarr_store_put(store, key.c_str(), value.data(), value.size()));
}

template <class T>
std::string raw(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace test
