#include "cf/duration.h"

#include <cmath>
#include <utility>

#include "cf/calendar.h"

namespace zarr::core {
namespace {

struct DurationUnit {
  std::string_view name;
  std::string_view short_names;
  std::string_view numpy_name;
  Duration length;
};

constexpr DurationUnit duration_units[] = {{"weeks", "w", "W", 7 * one_day},
                                           {"days", "d", "D", one_day},
                                           {"hours", "h hr hrs", "h", 3600 * one_second},
                                           {"minutes", "min mins", "m", 60 * one_second},
                                           {"seconds", "s sec secs", "s", one_second},
                                           {"milliseconds", "ms msec msecs", "ms", 1'000'000},
                                           {"microseconds", "us usec usecs", "us", 1000},
                                           {"nanoseconds", "ns nsec nsecs", "ns", 1}};

// Any count of weeks in 64 bits is shorter, and sums of such durations do not overflow.
constexpr Duration longest_duration = Wide{1} << 120;

// Short names keep their case, since "S" and "H" are units of other things.
const DurationUnit* find_duration_unit(std::string_view name) {
  const std::string lower = lower_case(name);
  for (const DurationUnit& unit : duration_units) {
    const auto short_names = split(unit.short_names, ' ');
    if (lower == unit.name || lower + 's' == unit.name ||
        std::find(short_names.begin(), short_names.end(), name) != short_names.end())
      return &unit;
  }
  return nullptr;
}

std::string_view take_span_of(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

// By integers alone, so that every digit counts.
std::optional<Duration> decimal_times(std::string_view decimal, Duration unit) {
  const std::vector<std::string_view> parts = split(decimal, '.');
  if (parts.size() > 2 || decimal.size() < parts.size()) return std::nullopt;
  Duration whole = 0;
  for (const char digit : parts[0]) {
    whole = whole * 10 + (digit - '0') * unit;
    if (whole > longest_duration) return std::nullopt;
  }
  Wide numerator = 0;
  Wide denominator = 1;
  for (const char digit : parts.size() == 2 ? parts[1].substr(0, 20) : "") {
    numerator = numerator * 10 + (digit - '0');
    denominator *= 10;
  }
  return whole + (numerator * unit + denominator / 2) / denominator;
}

// A sum of terms such as "12h". A capital M stands for months, except after ISO 8601's T.
std::optional<Duration> sum_of_terms(std::string_view text, bool is_iso) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  Duration sum = 0;
  bool is_after_t = false;
  do {
    if (is_iso && !is_after_t && text.starts_with('T')) {
      is_after_t = true;
      text.remove_prefix(1);
    }
    const std::string_view decimal = take_span_of(text, "0123456789.");
    take_span_of(text, " ");
    const std::string_view name =
        is_iso ? text.substr(0, 1) : text.substr(0, text.find_first_not_of(letters));
    text.remove_prefix(name.size());
    take_span_of(text, " ");
    const bool means_minutes = is_iso ? is_after_t && name == "M" : name == "m";
    const DurationUnit* unit = find_duration_unit(means_minutes ? "min" : lower_case(name));
    const auto term = unit != nullptr ? decimal_times(decimal, unit->length) : std::nullopt;
    if (!term || sum > longest_duration) return std::nullopt;
    sum += *term;
  } while (!text.empty());
  return sum;
}

}  // namespace

Duration parse_duration(std::string_view text) {
  std::string_view rest = trim(text);
  const bool is_negative = rest.starts_with('-');
  if (is_negative || rest.starts_with('+')) rest.remove_prefix(1);
  const bool is_iso = rest.starts_with('P');
  const auto sum = sum_of_terms(rest.substr(is_iso ? 1 : 0), is_iso);
  if (!sum)
    throw Error(Kind::invalid_argument, quote(text),
                R"( is not a duration such as "6h", "90 minutes" or "PT6H", in weeks down to nanoseconds)");
  return is_negative ? -*sum : *sum;
}

std::string print_duration(Duration duration, Duration longest_unit) {
  const DurationUnit* unit = duration_units;
  while (unit->length > 1 && (unit->length > longest_unit || duration % unit->length != 0)) ++unit;
  std::string digits;
  for (Wide rest = std::max(duration, -duration) / unit->length; rest > 0 || digits.empty(); rest /= 10)
    digits.insert(digits.begin(), static_cast<char>('0' + rest % 10));
  return concat(duration < 0 ? "-" : "", digits, ' ',
                unit->name.substr(0, unit->name.size() - (digits == "1" ? 1 : 0)));
}

std::optional<DurationCode> DurationCode::of(const DataType& type, const Json& attributes) {
  if (type.code == Type::timedelta) {
    for (const DurationUnit& unit : duration_units) {
      if (unit.numpy_name == type.unit) return DurationCode(Type::int64, unit.length * type.unit_scale);
    }
    return std::nullopt;
  }
  const Json& units = attributes.get("units");
  if (!(type.is_integer() || type.is_real()) || !units.is_string()) return std::nullopt;
  const DurationUnit* unit = find_duration_unit(trim(units.string()));
  if (unit == nullptr) return std::nullopt;
  return DurationCode(type.code, unit->length);
}

Number DurationCode::nearest(Duration duration) const {
  if (duration % unit_ == 0) return Number::of_whole(duration / unit_);
  // Common factors go first, so that the division is the only rounding.
  Wide divisor = unit_;
  for (Wide other = std::max(duration, -duration); other != 0;)
    divisor = std::exchange(other, divisor % other);
  const Wide numerator = duration / divisor;
  const Wide denominator = unit_ / divisor;
  return Number::of_real(static_cast<double>(numerator) / static_cast<double>(denominator));
}

Number DurationCode::as_held(const Number& number) const {
  Byte element[sizeof(double)];
  number.store(type_, element);
  return Number::load_all(type_, {element, implied_size(type_)})[0];
}

std::pair<Number, Number> DurationCode::numbers_for(Duration duration) const {
  if (!DataType(type_).is_real())
    return {Number::of_whole(-floor_divide(-duration, unit_)),
            Number::of_whole(floor_divide(duration, unit_))};
  // A real that was computed, such as 3 x 0.1, stands for its nearest nanosecond.
  const double slack = 0.5 / static_cast<double>(unit_);
  const double real = nearest(duration).real();
  const double held = as_held(nearest(duration)).real();
  const double also = std::isfinite(held) ? held : real;
  return {Number::of_real(std::min(real - slack, also)), Number::of_real(std::max(real + slack, also))};
}

Number DurationCode::exactly(Duration wanted) const {
  const Number held = as_held(nearest(wanted));
  if (unless_refused([&] { return duration(held); }) == wanted) return held;
  throw Error(Kind::out_of_range, print_duration(wanted, one_day), " is ", nearest(wanted).text(), " times ",
              print_duration(unit_, one_day), ", which ", DataType(type_).name(),
              " cannot hold exactly; use other units");
}

Duration DurationCode::duration(const Number& number) const {
  const double nanoseconds = number.real() * static_cast<double>(unit_);
  if (!(std::abs(nanoseconds) < static_cast<double>(longest_duration)))
    throw Error(Kind::out_of_range, number.text(), " times ", print_duration(unit_, one_day),
                " is not a duration");
  if (number.is_whole()) return number.whole() * unit_;
  const double whole = std::trunc(number.real());
  const double rest = (number.real() - whole) * static_cast<double>(unit_);
  const Duration base = static_cast<Wide>(whole) * unit_;
  for (const double grain : {1e9, 1e6, 1e3}) {
    const Duration round = base + static_cast<Wide>(std::nearbyint(rest / grain) * grain);
    if (as_held(nearest(round)) == number) return round;
  }
  return base + static_cast<Wide>(std::nearbyint(rest));
}

void mark_as_durations(Json& attributes, const DataType& type, bool was_given_durations) {
  const Json& units = attributes.get("units");
  if (type.is_time() || attributes.find("dtype") != nullptr || !DurationCode::of(type, attributes)) return;
  const DurationUnit& unit = *find_duration_unit(trim(units.string()));
  if (units.string() != unit.name || unit.length > one_day) return;  // xarray knows no other spelling
  // Others may be a model's clock or the hour of the day, which their readers select by number.
  if (!was_given_durations && attributes.get("standard_name") != "forecast_period") return;
  const std::string_view resolution = type.is_real()             ? "us"
                                      : unit.length < one_second ? unit.numpy_name
                                                                 : "s";
  attributes.set("dtype", concat("timedelta64[", resolution, ']'));
}

}  // namespace zarr::core
