#include "metadata/fixed_text.h"

#include "base/unicode.h"

namespace zarr::core {
namespace {

[[noreturn]] void too_long(std::string_view text, const DataType& type) {
  throw Error(Kind::out_of_range, "the string ",
              is_utf8(text) ? quote(text) : concat("of ", text.size(), " bytes"),
              " is too long for the type ", type.name());
}

}  // namespace

void require_utf8(std::string_view text) {
  if (!is_utf8(text))
    throw Error(Kind::invalid_argument, "a string of ", text.size(), " bytes is not valid UTF-8");
}

void pack_fixed_text(std::string_view text, const DataType& type, Byte* element) {
  std::memset(element, 0, type.size);
  if (type.code == Type::fixed_bytes) {
    if (text.size() > type.size) too_long(text, type);
    return copy_bytes(as_bytes(text), element);
  }
  require_utf8(text);
  size_t at = 0;
  for (std::string_view rest = text; !rest.empty(); at += 4) {
    if (at == type.size) too_long(text, type);
    store(element + at, take_code_point(rest).value_or(0));
  }
}

void unpack_fixed_text(const Byte* element, const DataType& type, std::string& text) {
  size_t end = type.size;
  while (end > 0 && element[end - 1] == 0) --end;
  if (type.code == Type::fixed_bytes) {
    text += as_text({element, end});
    return;
  }
  for (size_t at = 0; at < end; at += 4) {
    const auto code = load<char32_t>(element + at);
    if (code > 0x10ffff)
      throw Error(Kind::corrupt, "the stored number ", uint32_t{code}, " is not a Unicode code point");
    append_utf8(text, code);
  }
}

}  // namespace zarr::core
