#include "metadata/fixed_text.h"

#include "base/shape.h"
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
  if (!copy_utf8_as_utf32(text, {element, type.size})) too_long(text, type);
}

void unpack_fixed_text(const Byte* element, const DataType& type, std::string& text) {
  size_t end = type.size;
  while (end > 0 && element[end - 1] == 0) --end;
  if (type.code == Type::fixed_bytes) {
    text += as_text({element, end});
  } else {
    append_utf32_as_utf8(text, as_text({element, 4 * divide_up<size_t>(end, 4)}));
  }
}

}  // namespace zarr::core
