// Bit Grooming is from Zender (2016), Geosci. Model Dev. 9, 3199. Granular BitRound rounds as Klöwer et al.
// (2021) do, to the bits that each value needs by Delaunay et al. (2019), Geosci. Model Dev. 12, 4099.
#include "dropin/api/quantization.h"

#include <cmath>
#include <limits>
#include <numbers>

#include "netcdf/mapping/attributes.h"
#include "netcdf/mapping/encodings.h"

namespace zarr::core::dropin::api {
namespace {

constexpr std::pair<int, const char*> quantization_attributes[] = {
    {NC_QUANTIZE_BITGROOM, NC_QUANTIZE_BITGROOM_ATT_NAME},
    {NC_QUANTIZE_GRANULARBR, NC_QUANTIZE_GRANULARBR_ATT_NAME},
    {NC_QUANTIZE_BITROUND, NC_QUANTIZE_BITROUND_ATT_NAME}};

constexpr double bits_in_digit = std::numbers::ln10 / std::numbers::ln2;
constexpr double digits_in_bit = std::numbers::ln2 / std::numbers::ln10;

// The bits after the leading one that keep so many decimal digits of this value.
int bits_for_digits_of(double value, int digits) {
  int exponent = 0;
  const double log_of_fraction = std::log10(std::abs(std::frexp(value, &exponent)));
  const double digits_before_point = std::floor(exponent * digits_in_bit + log_of_fraction) + 1;
  const double last_bit = std::floor(bits_in_digit * (digits_before_point - digits));
  const double first_bit = std::floor(exponent - bits_in_digit * log_of_fraction);
  return static_cast<int>(std::abs(first_bit - last_bit)) - 1;
}

template <class Real, class Word>
void quantize_reals(const Quantization& how, Real fill, MutableBytes values, size_t first) {
  const bool grooms = how.mode == NC_QUANTIZE_BITGROOM;
  const int kept_of_all = grooms ? static_cast<int>(std::ceil(how.digits * bits_in_digit)) + 1 : how.digits;
  for (size_t i = 0; i < values.size() / sizeof(Real); ++i) {
    Byte* const element = &values[i * sizeof(Real)];
    const auto value = load<Real>(element);
    if (value == fill || value == 0 || !std::isfinite(value)) continue;
    const int kept = how.mode == NC_QUANTIZE_GRANULARBR ? bits_for_digits_of(value, how.digits) : kept_of_all;
    const int dropped = std::numeric_limits<Real>::digits - 1 - kept;
    if (dropped <= 0) continue;
    const Word tail = (Word{1} << dropped) - 1;
    const auto word = load<Word>(element);
    if (grooms) {
      // Clearing and setting in turn leaves the mean unbiased.
      store<Word>(element, (first + i) % 2 == 0 ? word & ~tail : word | tail);
    } else {
      store<Word>(element, (word + tail / 2 + 1) & ~tail);
    }
  }
}

}  // namespace

Quantization Quantization::of(const netcdf::Variable& variable) {
  for (const auto& [mode, name] : quantization_attributes) {
    const auto type = variable.attribute_types.find(name);
    if (type == variable.attribute_types.end() || type->second != Type::int32) continue;
    const std::string elements = netcdf::attribute_elements(variable, name);
    if (elements.size() != sizeof(int32_t) || !variable.type.is_real()) continue;
    const Quantization found{mode, load<int32_t>(elements.data())};
    if (found.suits(variable.type.code == Type::float32 ? NC_FLOAT : NC_DOUBLE)) return found;
  }
  return {};
}

void Quantization::record_in(netcdf::Variable& variable) const {
  for (const auto& [its_mode, name] : quantization_attributes) {
    if (its_mode == mode)
      netcdf::set_attribute(variable, name, Type::int32,
                            {reinterpret_cast<const Byte*>(&digits), sizeof digits});
  }
}

bool Quantization::suits(nc_type type) const {
  if (mode == NC_NOQUANTIZE) return true;
  if ((type != NC_FLOAT && type != NC_DOUBLE) || digits <= 0) return false;
  if (mode == NC_QUANTIZE_BITROUND)
    return digits <= (type == NC_FLOAT ? NC_QUANTIZE_MAX_FLOAT_NSB : NC_QUANTIZE_MAX_DOUBLE_NSB);
  return (mode == NC_QUANTIZE_BITGROOM || mode == NC_QUANTIZE_GRANULARBR) &&
         digits <= (type == NC_FLOAT ? NC_QUANTIZE_MAX_FLOAT_NSD : NC_QUANTIZE_MAX_DOUBLE_NSD);
}

void Quantization::apply(const netcdf::Variable& variable, MutableBytes values, size_t first) const {
  if (mode == NC_NOQUANTIZE) return;
  const std::string fill = netcdf::fill_element(variable);
  if (variable.type.code == Type::float32) {
    quantize_reals<float, uint32_t>(*this, load<float>(fill.data()), values, first);
  } else {
    quantize_reals<double, uint64_t>(*this, load<double>(fill.data()), values, first);
  }
}

}  // namespace zarr::core::dropin::api
