// A number of bytes or of things, as people read it.
#pragma once

#include "base/text.h"

namespace zarr::core {

// "512 B", "1.5 MiB".
inline std::string size_text(uint64_t bytes) {
  if (bytes < 1024) return concat(bytes, " B");
  const char* unit = "KMGTPE";
  for (; bytes >= 1 << 20; bytes >>= 10) ++unit;
  const uint64_t tenths = (bytes * 10 + 512) / 1024;
  return concat(tenths / 10, tenths % 10 == 0 ? "" : concat('.', tenths % 10), ' ', *unit, "iB");
}

// "1 array", "2 arrays". A sparse array may have more elements than an integer holds.
inline std::string count_text(double count, std::string_view noun) {
  return concat(chars_of(count, std::chars_format::fixed, 0), ' ', noun, count == 1 ? "" : "s");
}

}  // namespace zarr::core
