#include "codec/precision.h"

#include "base/elements/numeric.h"
#include "base/option_values.h"
#include "codec/registry.h"

namespace zarr::core {
namespace {

// An attribute that is no number unpacks nothing.
double packing_factor(const Json& attributes, std::string_view key, double absent) {
  const Json& given = attributes.get(key);
  const Json value = loose_number(given.is_list() && given.list().size() == 1 ? given.list()[0] : given);
  return value.is_number() ? value.real() : absent;
}

std::optional<CodecSpec> rounding_filter(Precision precision, const DataType& type, const Json& attributes) {
  if (precision.measure == Precision::Measure::absolute_error) {
    const double error = precision.amount / std::abs(packing_factor(attributes, "scale_factor", 1));
    if (!std::isnormal(error)) return std::nullopt;
    return CodecSpec{"quantize", Json::Object{{"digits", digits_for_absolute_error(error)}}};
  }
  const int64_t bits = precision.is_error_bound() ? bits_for_relative_error(precision.amount)
                                                  : static_cast<int64_t>(precision.amount);
  // With an offset, a value near zero may be stored as a large one, whose every bit counts.
  if (precision.is_error_bound() &&
      (bits >= type.mantissa_bits() || packing_factor(attributes, "add_offset", 0) != 0))
    return std::nullopt;
  return CodecSpec{"bitround", Json::Object{{"keepbits", bits}}};
}

}  // namespace

const char* Precision::key_of(Measure measure) {
  constexpr const char* keys[] = {"keep_bits", "absolute_error", "relative_error"};
  return keys[static_cast<size_t>(measure)];
}

Precision Precision::of(Measure measure, double amount) {
  if (measure == Measure::keep_bits && !(amount >= 0 && amount <= 52 && amount == std::trunc(amount)))
    throw Error(Kind::invalid_argument, "the bits to keep must be from 0 to 52, not ", amount);
  if (measure == Measure::absolute_error && !(amount > 0 && std::isnormal(amount)))
    throw Error(Kind::invalid_argument, "an absolute error must be a number above 0, not ", amount);
  if (measure == Measure::relative_error && !(amount > 0 && amount < 1))
    throw Error(Kind::invalid_argument, "a relative error must lie between 0 and 1, as 0.01 for 1%, not ",
                amount);
  return {measure, amount};
}

Precision Precision::parse(Measure measure, std::string_view amount) {
  if (measure == Measure::keep_bits) return of(measure, static_cast<double>(parse_count(amount, 0, 52)));
  const auto number = parse_number<double>(amount);
  if (!number) refuse_value(amount, "a number, such as 0.01");
  return of(measure, *number);
}

void set_precision(std::optional<Precision>& precision, Precision wanted) {
  if (precision && precision->measure != wanted.measure)
    throw Error(Kind::invalid_argument, precision->key(), " is set too; give only one of the two");
  precision = wanted;
}

// With n bits the error is at most 2^-(n+1). CF's metadata cannot tell of fewer than one.
int64_t bits_for_relative_error(double error) { return std::max(-std::ilogb(error) - 1, 1); }

int64_t digits_for_absolute_error(double error) {
  constexpr int64_t most = 300;
  int64_t digits = -most;
  while (digits <= most && 0.5 / quantize_scale(digits) > error) ++digits;
  if (digits > most) throw Error(Kind::invalid_argument, "the absolute error ", error, " is too small");
  return digits;
}

double quantize_scale(int64_t digits) {
  return std::exp2(std::ceil(static_cast<double>(digits) * std::log2(10.0)));
}

std::optional<double> typed_error(CodecConfig& config, const ChunkInfo& chunk, Precision::Measure measure,
                                  std::string_view replaced_key) {
  const std::string_view key = Precision::key_of(measure);
  if (chunk.strictness != Strictness::builder || config.raw(key).is_null()) return std::nullopt;
  if (config.has(replaced_key))
    throw Error(Kind::invalid_argument, "give either ", key, " or ", replaced_key);
  return in_context(key, [&] { return Precision::of(measure, loose_number(config.raw(key)).real()).amount; });
}

void add_rounding(std::vector<CodecSpec>& codecs, Precision precision, const DataType& type,
                  const Json& attributes) {
  const auto other = std::find_if(codecs.begin(), codecs.end(), may_lose_digits);
  if (precision.is_error_bound() && other != codecs.end())
    throw Error(Kind::invalid_argument, precision.key(), " would not hold together with the codec ",
                quote(id_of_name(other->name)), ", which may change values too");
  const auto place = std::find_if(codecs.begin(), codecs.end(),
                                  [](const CodecSpec& codec) { return codec.name != "transpose"; });
  if (auto filter = rounding_filter(precision, type, attributes)) codecs.insert(place, std::move(*filter));
}

LargestErrors largest_errors(const DataType& type, Bytes exact, Bytes rounded) {
  LargestErrors largest;
  if (!type.is_numeric() || type.code == Type::boolean) return largest;
  visit_number(type.component().code, [&]<class T>(T) {
    // A double cannot tell large integers apart.
    using Real = std::conditional_t<std::is_integral_v<T>, long double, double>;
    for (size_t at = 0; at < exact.size(); at += sizeof(T)) {
      const auto before = static_cast<Real>(widen(load<T>(&exact[at])));
      const auto after = static_cast<Real>(widen(load<T>(&rounded[at])));
      if (before == after || (std::isnan(before) && std::isnan(after))) continue;
      const auto error = static_cast<double>(std::abs(after - before));
      largest.add(std::isfinite(error) ? LargestErrors{error, error / std::abs(static_cast<double>(before))}
                                       : LargestErrors{HUGE_VAL, HUGE_VAL});
    }
  });
  return largest;
}

}  // namespace zarr::core
