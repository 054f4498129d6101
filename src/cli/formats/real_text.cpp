// Prints reals, including the 16-bit ones that C++ has no type for.
#include "cli/formats/real_text.h"

namespace zarrctl {
namespace {

template <class Real>
std::string shortest(Real value) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  const Real size = std::fabs(value);
  const bool plain = size == 0 || (size >= static_cast<Real>(1e-4) && size < static_cast<Real>(1e16));
  std::string text = chars_of(value, plain ? std::chars_format::fixed : std::chars_format::scientific);
  if (plain && text.find('.') == std::string::npos) text += ".0";
  return text;
}

// The double that `value` becomes in scientific notation, with so many decimals or else the fewest.
template <class Real, class... Decimals>
double reread(Real value, Decimals... decimals) {
  return parse_number<double>(chars_of(value, std::chars_format::scientific, decimals...)).value_or(0);
}

// Tries more and more digits, until a number rounds to the same 16 bits.
template <int MantissaBits>
std::string narrow_text(NarrowFloat<MantissaBits> narrow) {
  const double value = narrow.widen();
  if (!std::isfinite(value)) return shortest(value);
  // What rounds to a power of two lies mostly above it, so the nearest number may miss where another fits.
  const double centre = value * (1 + power_of_two(-MantissaBits - 3));
  for (int decimals = 0;; ++decimals) {
    for (const double near : {reread(value, decimals), reread(centre, decimals)}) {
      if (NarrowFloat<MantissaBits>::from(near).bits == narrow.bits) return shortest(near);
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

std::string real_text(Float16 value) { return narrow_text(value); }
std::string real_text(BFloat16 value) { return narrow_text(value); }

}  // namespace zarrctl
