#include "base/crc32c.h"

#include <array>

namespace zarr::core {
namespace {

// Entry [k][b] is the remainder of the byte b followed by k zero bytes.
constexpr auto tables = [] {
  std::array<std::array<uint32_t, 256>, 8> result{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (auto& table : result) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0x82f63b78 : 0);
      table[byte] = crc;
    }
  }
  return result;
}();

uint32_t finish(uint32_t crc, Bytes tail) {
  for (const Byte byte : tail) crc = (crc >> 8) ^ tables[0][(crc ^ byte) & 0xff];
  return ~crc;
}

#ifdef __x86_64__
[[gnu::target("sse4.2")]] uint32_t crc32c_sse(Bytes bytes) {
  uint64_t crc = 0xffffffff;
  for (; bytes.size() >= 8; bytes = bytes.subspan(8))
    crc = __builtin_ia32_crc32di(crc, load<uint64_t>(bytes.data()));
  return finish(static_cast<uint32_t>(crc), bytes);
}
#endif

}  // namespace

uint32_t crc32c_portable(Bytes bytes) {
  uint32_t crc = 0xffffffff;
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) {
    const uint64_t word = load<uint64_t>(bytes.data()) ^ crc;
    crc = 0;
    for (size_t i = 0; i < 8; ++i) crc ^= tables[7 - i][(word >> (8 * i)) & 0xff];
  }
  return finish(crc, bytes);
}

uint32_t crc32c(Bytes bytes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2")) return crc32c_sse(bytes);
#endif
  return crc32c_portable(bytes);
}

}  // namespace zarr::core
