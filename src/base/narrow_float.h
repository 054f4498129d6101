// The two 16-bit floating-point types, which C++20 lacks.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace zarr::core {

template <int MantissaBits>
struct NarrowFloat {
  static constexpr int mantissa_bits = MantissaBits;
  static constexpr int bias = (1 << (14 - MantissaBits)) - 1;
  static constexpr uint16_t infinity = (0x7fff >> MantissaBits) << MantissaBits;

  // Rounds to nearest, ties to even; what is too large becomes infinite.
  static NarrowFloat from(double value) {
    const auto wide = std::bit_cast<uint64_t>(value);
    const uint64_t sign = (wide >> 48) & 0x8000;
    const int exponent = static_cast<int>((wide >> 52) & 0x7ff) - 1023;
    const uint64_t fraction = wide & ((uint64_t{1} << 52) - 1);
    if (exponent == 1024 && fraction != 0)
      return {static_cast<uint16_t>(sign | infinity | 1U << (MantissaBits - 1))};
    const int normal = std::max(exponent, 1 - bias);
    const int dropped = std::min(52 - MantissaBits + normal - exponent, 63);
    const uint64_t digits = fraction | uint64_t{1} << 52;
    const uint64_t rounded =
        (digits + (uint64_t{1} << (dropped - 1)) - 1 + ((digits >> dropped) & 1)) >> dropped;
    // The leading one of `rounded` adds itself to the exponent, and so does a carry.
    const uint64_t size = (static_cast<uint64_t>(normal + bias - 1) << MantissaBits) + rounded;
    return {static_cast<uint16_t>(sign | std::min<uint64_t>(size, infinity))};
  }

  // Exact.
  float widen() const {
    const uint32_t sign = (bits & 0x8000U) << 16;
    const uint32_t shifted = (bits & 0x7fffU) << (23 - MantissaBits);
    if ((bits & infinity) == infinity) return std::bit_cast<float>(sign | 0x7f800000U | shifted);
    const auto rebias = std::bit_cast<float>(static_cast<uint32_t>(254 - bias) << 23);
    return std::bit_cast<float>(sign | shifted) * rebias;
  }

  uint16_t bits;
};

using Float16 = NarrowFloat<10>;
using BFloat16 = NarrowFloat<7>;

}  // namespace zarr::core
