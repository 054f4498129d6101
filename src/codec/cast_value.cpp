// cast_value: a registered extension of format 3. Stores each number in another type, by a table of
// special values, a rounding rule, and a rule for what is out of range.
#include "base/elements/small_type.h"
#include "codec/arithmetic.h"
#include "codec/codec_type.h"
#include "metadata/element_json.h"
#include "metadata/type_names.h"

namespace zarr::core {
namespace {

enum class Rounding { nearest_even, towards_zero, towards_positive, towards_negative, nearest_away };
enum class Overflow { fail, clamp, wrap };

struct Rules {
  Rounding rounding;
  Overflow overflow;
};

using Integer = __int128_t;

// Every number of every type is exactly one of these.
struct Value {
  bool is_integer;
  Integer integer;
  double real;

  bool matches(const Value& other) const {
    return is_integer ? integer == other.integer
                      : real == other.real || (std::isnan(real) && std::isnan(other.real));
  }
};

template <class T>
Value value_of(T element) {
  if constexpr (std::is_integral_v<T>) {
    return {true, element, static_cast<double>(element)};
  } else {
    return {false, 0, widen(element)};
  }
}

double round_whole(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::towards_zero:
      return std::trunc(value);
    case Rounding::towards_positive:
      return std::ceil(value);
    case Rounding::towards_negative:
      return std::floor(value);
    case Rounding::nearest_away:
      return std::round(value);
    default:
      return std::nearbyint(value);
  }
}

template <class T>
std::optional<T> to_integer(const Value& value, Rules rules) {
  Integer whole = value.integer;
  if (!value.is_integer) {
    if (!std::isfinite(value.real)) return std::nullopt;
    const double rounded = round_whole(value.real, rules.rounding);
    // Beyond 2^120 a double is a multiple of 2^64, so clamping keeps its low bits too.
    whole = std::abs(rounded) < 0x1p62 ? static_cast<int64_t>(rounded)
                                       : static_cast<Integer>(std::clamp(rounded, -0x1p120, 0x1p120));
  }
  const Integer clamped =
      std::clamp<Integer>(whole, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  if (clamped != whole && rules.overflow == Overflow::fail) return std::nullopt;
  return static_cast<T>(rules.overflow == Overflow::wrap ? whole : clamped);
}

template <class T>
std::optional<T> to_real(const Value& value, Rules rules) {
  constexpr bool is_half = std::is_same_v<T, Float16>;
  constexpr bool is_double = std::is_same_v<T, double>;
  constexpr int digits = is_double ? 53 : is_half ? 11 : std::is_same_v<T, float> ? 24 : 8;
  constexpr int least_exponent = is_double ? -1022 : is_half ? -14 : -126;
  double rounded = value.real;
  if (value.is_integer) {
    // Rounds the two lowest kept bits and the rest as a small number, which a double holds exactly.
    const auto size = static_cast<uint64_t>(value.integer < 0 ? -value.integer : value.integer);
    if (const int dropped = static_cast<int>(std::bit_width(size)) - digits; dropped > 0) {
      const uint64_t high = size >> (dropped + 1) << (dropped + 1);
      const int sticky_bits = std::max(0, dropped - 8);
      const uint64_t low =
          (size - high) >> sticky_bits | ((size & ((uint64_t{1} << sticky_bits) - 1)) != 0 ? 1 : 0);
      const double units =
          round_whole(std::copysign(std::ldexp(static_cast<double>(low), sticky_bits - dropped), value.real),
                      rules.rounding);
      rounded = std::copysign(static_cast<double>(high), value.real) + std::ldexp(units, dropped);
    }
  } else if (std::isfinite(rounded) && rounded != 0 && !is_double) {
    const int unit = std::max(std::ilogb(rounded), least_exponent) - (digits - 1);
    rounded = std::ldexp(round_whole(std::ldexp(rounded, -unit), rules.rounding), unit);
  }
  T result{};
  if (!cast_number(rounded, result) && rules.overflow != Overflow::clamp) return std::nullopt;
  return result;
}

std::optional<double> to_small(const Value& value, Rules rules, const SmallType& type) {
  double rounded = value.real;
  if (type.in_memory != Type::float32) {
    const auto whole = to_integer<int64_t>(value, rules);
    if (!whole) return std::nullopt;
    if (rules.overflow == Overflow::wrap) return type.value_of(static_cast<unsigned>(*whole));
    rounded = static_cast<double>(*whole);
  } else if (std::isfinite(rounded) && rounded != 0) {
    const int unit = std::max(std::ilogb(rounded), type.least_exponent()) - type.mantissa_bits;
    rounded = std::ldexp(round_whole(std::ldexp(rounded, -unit), rules.rounding), unit);
  }
  if (const auto code = type.code_of(rounded)) return type.value_of(*code);
  if (rules.overflow != Overflow::clamp || std::isnan(rounded)) return std::nullopt;
  if (type.specials == SmallType::Specials::ieee) return std::copysign(HUGE_VAL, rounded);
  return std::clamp(rounded, type.lowest(), type.highest());
}

// One direction of the codec.
class Caster {
 public:
  Caster(const DataType& from, const DataType& to, Rules rules, const Json& pairs)
      : from_(from), to_(to), rules_(rules) {
    for (const Json& pair : pairs.is_null() ? Json::List() : pairs.list()) {
      if (pair.list().size() != 2)
        throw Error(Kind::corrupt, "scalar_map: expected a pair but found ", pair.brief());
      Value key{};
      read_values(as_bytes(parse_element(pair.list()[0], from)).data(), {&key, 1});
      specials_.emplace_back(key, parse_element(pair.list()[1], to));
    }
  }

  void run(const Byte* from, Byte* to, size_t count) const {
    Value batch[128];
    for (size_t done = 0; done < count; done += std::size(batch)) {
      const std::span<Value> values(batch, std::min(std::size(batch), count - done));
      read_values(from + done * from_.size, values);
      visit_number(to_.code, [&](auto zero) {
        for (size_t i = 0; i < values.size(); ++i)
          store(to + (done + i) * sizeof zero, cast<decltype(zero)>(values[i]));
      });
    }
  }

 private:
  void read_values(const Byte* from, std::span<Value> values) const {
    visit_number(from_.code, [&](auto zero) {
      for (size_t i = 0; i < values.size(); ++i)
        values[i] = value_of(load<decltype(zero)>(from + i * sizeof zero));
    });
  }

  template <class T>
  T cast(const Value& value) const {
    for (const auto& [key, element] : specials_) {
      if (key.matches(value)) return load<T>(element.data());
    }
    std::optional<T> result;
    if (to_.small != nullptr) {
      if (const auto small = to_small(value, rules_, *to_.small)) cast_number(*small, result.emplace());
    } else if constexpr (std::is_integral_v<T>) {
      result = to_integer<T>(value, rules_);
    } else {
      result = to_real<T>(value, rules_);
    }
    if (!result) throw Error(Kind::out_of_range, "the value ", value.real, " does not fit ", to_.name());
    return *result;
  }

  DataType from_;
  DataType to_;
  Rules rules_;
  std::vector<std::pair<Value, std::string>> specials_;
};

class CastValue final : public Filter {
 public:
  CastValue(const DataType& decoded, const DataType& encoded, Rules rules, const Json& map)
      : Filter(decoded, encoded, Reach::that_element),
        encoder_(decoded, encoded, rules, map.get("encode")),
        decoder_(encoded, decoded, rules, map.get("decode")),
        is_plain_(map.is_null() && rules.rounding == Rounding::nearest_even &&
                  rules.overflow == Overflow::fail) {}

  Loss loss() const override { return is_plain_ ? Loss::once : Loss::each_time; }

  void encode(const Byte* from, Byte* to, size_t count) const override { encoder_.run(from, to, count); }
  void decode(const Byte* from, Byte* to, size_t count) const override { decoder_.run(from, to, count); }

 private:
  Caster encoder_;
  Caster decoder_;
  bool is_plain_;
};

Rules read_rules(CodecConfig& config) {
  const std::initializer_list<std::string_view> roundings = {
      "nearest-even", "towards-zero", "towards-positive", "towards-negative", "nearest-away"};
  Rules rules{static_cast<Rounding>(
                  std::find(roundings.begin(), roundings.end(), config.choice("rounding", roundings)) -
                  roundings.begin()),
              Overflow::fail};
  if (!config.raw("out_of_range").is_null())
    rules.overflow =
        config.choice("out_of_range", {"clamp", "wrap"}) == "clamp" ? Overflow::clamp : Overflow::wrap;
  return rules;
}

// Its specification demands this, so other readers refuse an array that fails it.
void require_fill_survives(const Filter& filter, Bytes fill) {
  Byte stored[8];
  Byte back[8];
  try {
    filter.encode(fill.data(), stored, 1);
    filter.decode(stored, back, 1);
    const auto same = [&](auto zero) {
      return value_of(load<decltype(zero)>(back)).matches(value_of(load<decltype(zero)>(fill.data())));
    };
    if (visit_number(filter.decoded_type.code, same)) return;
  } catch (const Error&) {
    // Reported below, with the remedy.
  }
  throw Error(Kind::corrupt, "the fill value does not survive the cast to ", filter.encoded_type.name(),
              "; choose another, or add it to scalar_map");
}

Codec make_cast_value(CodecConfig& config, const ChunkInfo& chunk) {
  const DataType encoded =
      require_number(in_context("data_type", [&] { return parse_v3_type(config.raw("data_type")); }));
  config.note("data_type", print_v3_type(encoded));
  const Rules rules = read_rules(config);
  if (rules.overflow == Overflow::wrap && !encoded.is_integer())
    throw Error(Kind::corrupt, "only an integer type can wrap");
  const Json& map = config.raw("scalar_map");
  if (!map.is_null()) config.note("scalar_map", map);
  config.require_all_known();  // its specification reserves other keys
  auto filter = std::make_unique<CastValue>(require_number(chunk.type), encoded, rules, map);
  if (chunk.strictness != Strictness::stored) require_fill_survives(*filter, chunk.fill.bytes());
  return filter;
}

}  // namespace

extern constexpr CodecType cast_value_codec{
    .name = "cast_value",
    .stage = Stage::array,
    .make = make_cast_value,
    .v2 = {V2Place::nowhere},
};

}  // namespace zarr::core
