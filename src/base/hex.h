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

// The last `digits` digits of a number, of which there are at most eight.
inline std::string to_hex(uint32_t number, size_t digits) {
  const uint32_t big_endian = __builtin_bswap32(number);
  return to_hex({reinterpret_cast<const char*>(&big_endian), sizeof big_endian}).substr(8 - digits);
}

}  // namespace zarr::core
