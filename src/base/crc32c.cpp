#include "base/crc32c.h"

#ifdef __x86_64__
#include <nmmintrin.h>
#include <wmmintrin.h>
#endif

#ifdef ZARR_HAVE_ISAL
#include <isa-l/crc.h>
#endif

#include <algorithm>
#include <array>

namespace zarr::core {
namespace {

constexpr uint32_t times_x(uint32_t remainder) {
  return (remainder >> 1) ^ (0x82f63b78 & (0 - (remainder & 1)));
}

// Entry [k][b] is the remainder of the byte b followed by k zero bytes.
constexpr auto tables = [] {
  std::array<std::array<uint32_t, 256>, 8> result{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (auto& table : result) {
      for (int bit = 0; bit < 8; ++bit) crc = times_x(crc);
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
constexpr uint32_t power_of_x(size_t exponent) {
  uint32_t power = 0x80000000;  // The highest bit is the constant term.
  for (; exponent > 0; --exponent) power = times_x(power);
  return power;
}

// The remainder after so many more zero bytes. Multiplying and reducing add 33 to the exponent.
template <size_t Count>
[[gnu::target("sse4.2,pclmul")]] uint64_t past_zeros(uint64_t crc) {
  constexpr uint32_t factor = power_of_x(8 * Count - 33);
  const __m128i product =
      _mm_clmulepi64_si128(_mm_cvtsi64_si128(static_cast<int64_t>(crc)), _mm_cvtsi64_si128(factor), 0);
  return _mm_crc32_u64(0, _mm_cvtsi128_si64(product));
}

[[gnu::target("sse4.2,pclmul")]] uint32_t crc32c_sse(Bytes bytes) {
  // The instruction takes three cycles but can start in each, so stretches are summed side by side.
  constexpr size_t stretch = 256;
  uint64_t crc = 0xffffffff;
  for (; bytes.size() >= 4 * stretch; bytes = bytes.subspan(4 * stretch)) {
    uint64_t sums[4] = {};
    for (size_t at = 0; at < stretch; at += 8) {
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i)
        sums[i] = _mm_crc32_u64(sums[i], load<uint64_t>(&bytes[i * stretch + at]));
    }
    crc = past_zeros<4 * stretch>(crc) ^ past_zeros<3 * stretch>(sums[0]) ^ past_zeros<2 * stretch>(sums[1]) ^
          past_zeros<stretch>(sums[2]) ^ sums[3];
  }
  for (; bytes.size() >= 8; bytes = bytes.subspan(8)) crc = _mm_crc32_u64(crc, load<uint64_t>(bytes.data()));
  return finish(static_cast<uint32_t>(crc), bytes);
}
#endif

#ifdef ZARR_HAVE_ISAL
uint32_t crc32c_isal(Bytes bytes) {
  uint32_t crc = 0xffffffff;
  while (!bytes.empty()) {
    const size_t count = std::min<size_t>(bytes.size(), 1 << 30);  // It takes an int.
    crc = crc32_iscsi(const_cast<Byte*>(bytes.data()), static_cast<int>(count), crc);
    bytes = bytes.subspan(count);
  }
  return ~crc;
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
#ifdef ZARR_HAVE_ISAL
  // It takes longer to start, and then is faster, above all on bytes that are not in the processor's cache.
  if (bytes.size() >= 1024) return crc32c_isal(bytes);
#endif
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul")) return crc32c_sse(bytes);
#endif
  return crc32c_portable(bytes);
}

}  // namespace zarr::core
