#include "arguments.h"

#include <cstdlib>
#include <memory>

#include "metadata/type_names.h"

namespace zarr::capi {

size_t to_rank(int32_t rank) {
  if (rank < 0) throw Error(Kind::invalid_argument, "the rank ", rank, " is negative");
  if (rank > ZARR_MAX_RANK)
    throw Error(Kind::invalid_argument, "rank ", rank, " is past the limit of ", +ZARR_MAX_RANK);
  return rank;
}

ShapeView to_view(int32_t rank, const int64_t* values, const char* name) {
  return to_span(values, to_rank(rank), name);
}

Shape to_shape(int32_t rank, const int64_t* values, const char* name) {
  const ShapeView snapshot = to_view(rank, values, name);
  return {snapshot.begin(), snapshot.end()};
}

void copy_shape(ShapeView shape, int32_t rank, int64_t* out, const char* name) {
  require_same_rank(to_rank(rank), shape.size());
  std::copy(shape.begin(), shape.end(), to_span(out, shape.size(), name).begin());
}

std::optional<Type> to_type(zarr_dtype type) {
  if (type < ZARR_STORED || type > ZARR_STRUCT)
    throw Error(Kind::invalid_argument, type, " is not a zarr_dtype");
  return type == ZARR_STORED ? std::nullopt : std::optional(static_cast<Type>(type));
}

std::optional<DataType> to_plain_type(zarr_dtype type) {
  const auto code = to_type(type);
  if (code && !simple_type_named(DataType(*code).name()))
    throw Error(Kind::invalid_argument,
                "this type needs a unit, a width or fields; pass ZARR_STORED and set the data type by name");
  return code;
}

DataType to_named_type(const char* text, const char* name) {
  try {
    return parse_type_text(not_null(text, name));
  } catch (Error& error) {
    error.reclassify(Kind::unsupported, Kind::invalid_argument);
    throw;
  }
}

int to_format(int32_t format) {
  if (format != 0 && format != 2 && format != 3)
    throw Error(Kind::invalid_argument, "the format must be 2, 3 or 0, not ", format);
  return format;
}

Json to_json(const char* text, const char* name) {
  not_null(text, name);
  return from_caller(
      [&] { return in_context(concat("the argument ", name), [&] { return Json::parse(text); }); });
}

Json to_json_object(const char* text, const char* name) {
  Json json = to_json(text, name);
  if (!json.is_object())
    throw Error(Kind::invalid_argument, "the argument ", name, " must be a JSON object, not ", json.brief());
  return json;
}

std::vector<std::string> to_texts(size_t count, const char* const* texts, const char* name) {
  std::vector<std::string> copies;
  for (const char* text : to_span(texts, count, name))
    require_utf8(copies.emplace_back(text != nullptr ? text : ""));
  return copies;
}

std::vector<std::string> to_whole_texts(size_t count, const char* const* texts, const char* name) {
  for (const char* text : to_span(texts, count, name)) {
    if (text == nullptr) throw Error(Kind::invalid_argument, "the argument ", name, " holds a NULL");
  }
  return to_texts(count, texts, name);
}

Bytes to_bytes(const void* data, size_t bytes, const char* name) {
  return to_span(static_cast<const Byte*>(data), bytes, name);
}

BufferDestination to_destination(zarr_dtype memory_type, void* buffer, size_t bytes) {
  return {to_type(memory_type), to_span(static_cast<Byte*>(buffer), bytes, "buffer")};
}

BufferInput to_input(zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return {to_type(memory_type), to_bytes(buffer, bytes, "buffer")};
}

StringInput to_input(size_t count, const int64_t* offsets, const char* data) {
  static constexpr int64_t no_strings = 0;
  return {{count == 0 ? &no_strings : not_null(offsets, "offsets"), checked_add<size_t>(count, 1)}, data};
}

char* new_text(std::string_view text) {
  auto* copy = static_cast<char*>(std::calloc(text.size() + 1, 1));
  if (copy == nullptr) throw std::bad_alloc();
  copy_bytes(as_bytes(text), copy);
  return copy;
}

zarr_status produce_bytes(void** out, size_t* out_bytes,
                          FunctionRef<void(FunctionRef<MutableBytes(size_t)>)> fill) noexcept {
  return produce(out, [&] {
    *not_null(out_bytes, "out_bytes") = 0;
    std::unique_ptr<void, decltype(&std::free)> memory(nullptr, std::free);
    size_t size = 0;
    fill([&](size_t bytes) {
      memory.reset(std::malloc(std::max<size_t>(size = bytes, 1)));
      if (!memory) throw std::bad_alloc();
      return MutableBytes(static_cast<Byte*>(memory.get()), bytes);
    });
    *out_bytes = size;
    return memory.release();
  });
}

}  // namespace zarr::capi
