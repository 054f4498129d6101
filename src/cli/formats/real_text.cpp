// Prints reals, including the 16-bit ones that C++ has no type for.
#include "cli/formats/real_text.h"

#include <array>
#include <charconv>
#include <cmath>

namespace zarrctl {
namespace {

template <class Real>
std::string shortest(Real value) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  const Real size = std::fabs(value);
  const bool plain = size == 0 || (size >= static_cast<Real>(1e-4) && size < static_cast<Real>(1e16));
  std::array<char, 48> buffer{};
  const auto end = std::to_chars(buffer.data(), &buffer.back(), value,
                                 plain ? std::chars_format::fixed : std::chars_format::scientific);
  std::string text(buffer.data(), end.ptr);
  if (plain && text.find('.') == std::string::npos) text += ".0";
  return text;
}

// The double that `value` becomes in scientific notation, with so many decimals or else the fewest.
template <class Real, class... Decimals>
double reread(Real value, Decimals... decimals) {
  std::array<char, 48> buffer{};
  const auto end =
      std::to_chars(buffer.data(), &buffer.back(), value, std::chars_format::scientific, decimals...);
  double result = 0;
  std::from_chars(buffer.data(), end.ptr, result);
  return result;
}

std::string narrow_text(uint16_t bits, int fraction_bits) {
  const int one = 1 << fraction_bits;
  const int infinity = 0x8000 - one;
  const int bias = infinity / one / 2;
  // Takes infinity's bits as the next power of two, which is where rounding up ends.
  const auto value_of = [&](int code) {
    const int exponent = code / one;
    return exponent == 0 ? std::ldexp(code, 1 - bias - fraction_bits)
                         : std::ldexp(one + code % one, exponent - bias - fraction_bits);
  };
  const int code = bits & 0x7fff;
  const double sign = code == bits ? 1 : -1;
  if (code > infinity) return "nan";
  if (code == 0 || code == infinity) return shortest(sign * (code == 0 ? 0 : HUGE_VAL));

  const double value = value_of(code);
  const double low = (value_of(code - 1) + value) / 2;
  const double high = (value_of(code + 1) + value) / 2;
  for (int decimals = 0;; ++decimals) {
    // At a power of two the value is off centre, so the nearest number may miss where another fits.
    for (const double near : {reread(value, decimals), reread((low + high) / 2, decimals)}) {
      const bool wins_tie = code % 2 == 0 && (near == low || near == high);
      if ((near > low && near < high) || wins_tie) return shortest(sign * near);
    }
  }
}

}  // namespace

std::string real_text(double value) { return shortest(value); }

std::string real_text(float value) {
  if (!std::isfinite(value) || std::fabs(value) < 0x1p24F) return shortest(value);
  // In fixed notation to_chars gives every digit of a large whole number, so drop the needless ones first.
  return shortest(reread(value));
}

std::string float16_text(uint16_t bits) { return narrow_text(bits, 10); }
std::string bfloat16_text(uint16_t bits) { return narrow_text(bits, 7); }

}  // namespace zarrctl
