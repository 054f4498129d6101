// Describes an array's type. A struct is read from its type text, which alone has units and nesting.
#include "cli/formats/element_type.h"

#include <array>
#include <charconv>

#include "cli/escape.h"
#include "cli/failure.h"
#include "cli/formats/json_text.h"

namespace zarrctl {
namespace {

struct NumpyCode {
  zarr_dtype code;
  std::string_view text;
  size_t character_bytes = 0;  // if a length follows the text
};

constexpr auto numpy_codes = std::to_array<NumpyCode>({
    {ZARR_BOOL, "|b1"},          {ZARR_INT8, "|i1"},          {ZARR_INT16, "<i2"},
    {ZARR_INT32, "<i4"},         {ZARR_INT64, "<i8"},         {ZARR_UINT8, "|u1"},
    {ZARR_UINT16, "<u2"},        {ZARR_UINT32, "<u4"},        {ZARR_UINT64, "<u8"},
    {ZARR_FLOAT16, "<f2"},       {ZARR_FLOAT32, "<f4"},       {ZARR_FLOAT64, "<f8"},
    {ZARR_COMPLEX64, "<c8"},     {ZARR_COMPLEX128, "<c16"},   {ZARR_DATETIME64, "<M8"},
    {ZARR_TIMEDELTA64, "<m8"},   {ZARR_BFLOAT16, "bfloat16"}, {ZARR_FIXED_BYTES, "|S", 1},
    {ZARR_FIXED_UTF32, "<U", 4}, {ZARR_RAW, "|V", 1},
});

// "10ms" from "timedelta64[10ms]".
std::string unit_in(const std::string& name) {
  const size_t open = name.find('[');
  return open == std::string::npos ? "" : name.substr(open + 1, name.size() - open - 2);
}

ElementType from_numpy_code(const std::string& text) {
  for (const NumpyCode& known : numpy_codes) {
    if (!text.starts_with(known.text)) continue;
    const size_t bytes = known.character_bytes == 0
                             ? zarr_dtype_bytes(known.code)
                             : known.character_bytes * std::stoul(text.substr(known.text.size()));
    return {known.code, bytes, unit_in(text), {}};
  }
  throw Failure("a field of the type " + quote(text) + " cannot be shown");
}

// Reads JSON such as [["id","<i2"],["at",[["x","<f4",[3]]]]].
class StructText {
 public:
  explicit StructText(std::string_view text) : rest_(text) {}

  ElementType type() {
    if (!accept("[")) return from_numpy_code(take_json_string(rest_));
    ElementType result{ZARR_STRUCT, 0, {}, {}};
    do {
      Field next = field();
      next.offset_bytes = result.bytes;
      result.bytes += next.count() * next.type.bytes;
      result.fields.push_back(std::move(next));
    } while (accept(","));
    expect("]");
    return result;
  }

 private:
  Field field() {
    Field result;
    expect("[");
    result.name = take_json_string(rest_);
    expect(",");
    result.type = type();
    if (accept(",")) {
      expect("[");
      do {
        result.shape.push_back(number());
      } while (accept(","));
      expect("]");
    }
    expect("]");
    return result;
  }

  int64_t number() {
    int64_t value = 0;
    const auto end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (end.ec != std::errc()) fail();
    rest_.remove_prefix(static_cast<size_t>(end.ptr - rest_.data()));
    return value;
  }

  bool accept(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    while (token == "," && rest_.starts_with(' ')) rest_.remove_prefix(1);
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail();
  }

  [[noreturn]] void fail() const { throw Failure("cannot follow the fields of the type at " + quote(rest_)); }

  std::string_view rest_;
};

}  // namespace

ElementType element_type_of(zarr_array* array) {
  const auto code = get<zarr_dtype>(zarr_array_dtype, array);
  const std::string name = take(get<char*>(zarr_array_data_type, array));
  if (code == ZARR_STRUCT) return StructText(name).type();
  return {code, get<size_t>(zarr_array_element_bytes, array), unit_in(name), {}};
}

std::string numpy_code(const ElementType& type) {
  for (const NumpyCode& known : numpy_codes) {
    if (known.code != type.code) continue;
    const std::string text(known.text);
    if (known.character_bytes != 0) return text + std::to_string(type.bytes / known.character_bytes);
    return type.unit.empty() ? text : text + '[' + type.unit + ']';
  }
  throw Failure("NumPy has no code for this type");
}

}  // namespace zarrctl
