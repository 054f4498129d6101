// Views of bytes, and loads and stores that need no alignment.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace zarr::core {

static_assert(std::endian::native == std::endian::little, "libzarr needs a little-endian machine");
static_assert(sizeof(size_t) == 8, "libzarr needs a 64-bit machine");

using Byte = uint8_t;
using Bytes = std::span<const Byte>;
using MutableBytes = std::span<Byte>;

template <class T>
T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(void* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const Byte*>(text.data()), text.size()};
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// Unlike memcpy, this accepts the null pointer of an empty view.
inline void copy_bytes(Bytes from, void* to) {
  if (!from.empty()) std::memcpy(to, from.data(), from.size());
}

}  // namespace zarr::core
