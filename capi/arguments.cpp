#include "arguments.h"

#include <cstdlib>
#include <memory>

#include "metadata/type_names.h"

namespace zarr::capi {
namespace {

// A process's addresses end about here.
constexpr uint64_t most_memory_bytes = std::min<uint64_t>(uint64_t{1} << 47, PTRDIFF_MAX);

[[noreturn]] void refuse_count(size_t count, const char* name) {
  const auto given = static_cast<ptrdiff_t>(count);
  throw Error(Kind::invalid_argument, "the length of ", name, ", ", given, ", is ",
              given < 0 ? "negative" : "more than any memory holds");
}

}  // namespace

size_t checked_bytes(size_t count, size_t item_bytes, const char* name) {
  size_t bytes = 0;
  if (count > most_memory_bytes || __builtin_mul_overflow(count, item_bytes, &bytes) ||
      bytes > most_memory_bytes)
    refuse_count(count, name);
  return bytes;
}

size_t checked_list_length(size_t count, const char* name) {
  if (count > INT32_MAX) refuse_count(count, name);
  return count;
}

size_t to_rank(int32_t rank) {
  if (rank < 0) throw Error(Kind::invalid_argument, "the rank ", rank, " is negative");
  if (rank > ZARR_MAX_RANK)
    throw Error(Kind::invalid_argument, "rank ", rank, " is past the limit of ", +ZARR_MAX_RANK);
  return rank;
}

int64_t to_length(int64_t length) {
  checked_bytes(static_cast<size_t>(length), 1, "what is appended");
  return length;
}

Range to_range(int64_t start, int64_t count, int64_t step) {
  if (count < 0) throw Error(Kind::invalid_argument, "count ", count, " is negative");
  if (step == 0) throw Error(Kind::invalid_argument, "the step must not be 0");
  return {start, count, step};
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

Bytes to_bytes(const void* data, size_t count, const char* name, size_t item_bytes) {
  return to_span(static_cast<const Byte*>(data), count, name, item_bytes);
}

BufferDestination to_destination(zarr_dtype memory_type, void* buffer, size_t bytes) {
  return {to_type(memory_type), to_span(static_cast<Byte*>(buffer), bytes, "buffer")};
}

BufferInput to_input(zarr_dtype memory_type, const void* buffer, size_t bytes) {
  return {to_type(memory_type), to_bytes(buffer, bytes, "buffer")};
}

StringInput to_input(size_t count, const int64_t* offsets, const char* data) {
  static constexpr int64_t no_strings = 0;
  return {{count == 0 ? &no_strings : to_span(offsets, count, "offsets").data(), count + 1}, data};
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
