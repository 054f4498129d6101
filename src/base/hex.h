// Bytes as hexadecimal digits.
#pragma once

#include <string>

#include "base/bytes.h"

namespace zarr::core {

// Two lower-case digits for each byte.
inline std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex;
  for (const Byte byte : as_bytes(bytes)) hex += {digits[byte >> 4], digits[byte & 15]};
  return hex;
}

}  // namespace zarr::core
