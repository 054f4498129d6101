// The two 16-bit floating-point types, which C++20 lacks.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace zarr::core {

constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(1023 + exponent) << 52);
}

template <int MantissaBits>
struct NarrowFloat {
  static constexpr int bias = (1 << (14 - MantissaBits)) - 1;
  static constexpr uint16_t infinity = (0x7fff >> MantissaBits) << MantissaBits;
  static constexpr uint16_t quiet_nan = infinity | 1U << (MantissaBits - 1);

  // Rounds to nearest, ties to even; what is too large becomes infinite.
  static NarrowFloat from(double value) {
    const double size = std::min(std::abs(value), power_of_two(bias + 1));
    const uint64_t exponent = std::bit_cast<uint64_t>(std::max(size, power_of_two(1 - bias))) >> 52;
    // The last bit of `step` is worth the narrow type's last bit, so the processor's addition does the
    // rounding.
    const uint64_t step = (exponent + 52 - MantissaBits) << 52;
    const uint64_t rounded = std::bit_cast<uint64_t>(size + std::bit_cast<double>(step)) - step;
    // The leading one of `rounded` adds itself to the exponent, and so does a carry.
    const uint64_t finite = ((exponent - 1024 + bias) << MantissaBits) + rounded;
    const uint64_t sign = (std::bit_cast<uint64_t>(value) >> 48) & 0x8000;
    return {static_cast<uint16_t>(sign | (std::isnan(value) ? quiet_nan : finite))};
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
