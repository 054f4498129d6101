#include "base/crc32c.h"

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
// The product of two remainders, whose highest bit is the constant term.
constexpr uint32_t multiply_remainders(uint32_t a, uint32_t b) {
  uint32_t product = 0;
  for (int bit = 0; bit < 32; ++bit, a <<= 1) {
    product ^= b & (0 - (a >> 31));
    b = times_x(b);
  }
  return product;
}

// The instruction takes three cycles but can start in each, so three stretches are summed side by side.
// Leaves in `bytes` what is too short for that.
template <size_t Stretch>
[[gnu::target("sse4.2")]] uint64_t sum_stretches(uint64_t crc, Bytes& bytes) {
  constexpr uint32_t past_a_stretch = [] {
    uint32_t power = times_x(0x80000000);
    for (size_t bits = 1; bits < 8 * Stretch; bits *= 2) power = multiply_remainders(power, power);
    return power;
  }();
  for (; bytes.size() >= 3 * Stretch; bytes = bytes.subspan(3 * Stretch)) {
    uint64_t second = 0;
    uint64_t third = 0;
    for (size_t at = 0; at < Stretch; at += 8) {
      crc = __builtin_ia32_crc32di(crc, load<uint64_t>(&bytes[at]));
      second = __builtin_ia32_crc32di(second, load<uint64_t>(&bytes[Stretch + at]));
      third = __builtin_ia32_crc32di(third, load<uint64_t>(&bytes[2 * Stretch + at]));
    }
    for (const uint64_t next : {second, third})
      crc = multiply_remainders(static_cast<uint32_t>(crc), past_a_stretch) ^ next;
  }
  return crc;
}

[[gnu::target("sse4.2")]] uint32_t crc32c_sse(Bytes bytes) {
  uint64_t crc = sum_stretches<16 << 10>(0xffffffff, bytes);
  crc = sum_stretches<2 << 10>(crc, bytes);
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
