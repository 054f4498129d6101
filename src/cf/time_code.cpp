#include "cf/time_code.h"

#include <cmath>

namespace zarr::core {
namespace {

constexpr std::string_view since = " since ";

struct Unit {
  std::string_view name;
  std::string_view short_names;
  std::string_view numpy_name;
  Instant length;
};

constexpr Unit known_units[] = {{"days", "d", "D", one_day},
                                {"hours", "h hr hrs", "h", 3600 * one_second},
                                {"minutes", "min mins", "m", 60 * one_second},
                                {"seconds", "s sec secs", "s", one_second},
                                {"milliseconds", "ms msec msecs millisec millisecs", "ms", 1'000'000},
                                {"microseconds", "us microsec microsecs", "us", 1000},
                                {"nanoseconds", "ns", "ns", 1},
                                {"months", "month", "", 30 * one_day}};

const Unit& find_unit(const std::string& name, Calendar calendar) {
  for (const Unit& unit : known_units) {
    const auto short_names = split(unit.short_names, ' ');
    const bool matches = name == unit.name || name + 's' == unit.name ||
                         std::find(short_names.begin(), short_names.end(), name) != short_names.end();
    if (matches && (unit.name != "months" || calendar == Calendar::days_360)) return unit;
  }
  throw Error(Kind::invalid_argument, quote(name), " is no unit of time with one length in the ",
              calendar_name(calendar), " calendar; use days, hours, minutes or seconds");
}

}  // namespace

TimeCode::TimeCode(std::string_view units, std::string_view calendar)
    : calendar_(parse_calendar(calendar)), units_(units) {
  const size_t at = lower_case(units).find(since);
  if (at == std::string::npos)
    throw Error(Kind::invalid_argument, quote(units),
                R"( are not units of time such as "days since 1850-01-01")");
  const std::string_view name = units.substr(0, at);
  const std::string_view reference = units.substr(at + since.size());
  const Unit& unit = find_unit(lower_case(trim(name)), calendar_);
  unit_ = unit.length;
  reference_ = parse_date(reference, calendar_).begin;
  // Readers differ on short years, partial dates and time zones.
  const bool is_plain = name == unit.name && units.substr(at, since.size()) == since &&
                        reference.find('-') == 4 &&
                        reference.find_first_not_of("0123456789-:.T ") == std::string_view::npos &&
                        std::count(reference.begin(), reference.end(), '-') == 2 &&
                        std::count(reference.begin(), reference.end(), ' ') <= 1 &&
                        (reference.find_first_of("T ") == std::string_view::npos ||
                         reference.find(':') != std::string_view::npos);
  if (is_plain) return;
  std::string spelled = print_date(date(Number::of_whole(0)));
  std::replace(spelled.begin(), spelled.end(), 'T', ' ');
  units_ = concat(unit.name, since, spelled);
}

bool TimeCode::describes(const DataType& type, const Json& attributes) {
  const Json& units = attributes.get("units");
  return type.code == Type::datetime || ((type.is_integer() || type.is_real()) && units.is_string() &&
                                         lower_case(units.string()).find(since) != std::string::npos);
}

TimeCode TimeCode::of(const DataType& type, const Json& attributes) {
  if (type.code != Type::datetime) {
    const Json& calendar = attributes.get("calendar");
    return {attributes.at("units").string(), calendar.is_null() ? "" : calendar.string()};
  }
  for (const Unit& unit : known_units) {
    if (unit.numpy_name != type.unit || type.unit_scale > 1'000'000) continue;
    TimeCode code(concat(unit.name, since, "1970-01-01"), calendar_name(Calendar::proleptic_gregorian));
    code.unit_ *= type.unit_scale;
    return code;
  }
  throw Error(Kind::unsupported, "the times of the type ", type.name(), " cannot be given as dates");
}

TimeCode TimeCode::counted_in(std::string_view unit) const {
  return {concat(unit, units_.substr(units_.find(since))), calendar_name(calendar_)};
}

bool TimeCode::needs_cftime() const {
  if (calendar_ != Calendar::standard && calendar_ != Calendar::proleptic_gregorian) return true;
  return reference_ < instant_of({1678}, calendar_) || reference_ >= instant_of({2262}, calendar_);
}

Instant TimeCode::instant(const Number& time) const {
  constexpr double far = 0x1p100;
  const double nanoseconds = time.real() * static_cast<double>(unit_);
  if (!(std::abs(nanoseconds) < far)) return static_cast<Instant>(nanoseconds < 0 ? -far : far);
  if (time.is_whole()) return reference_ + time.whole() * unit_;
  const double whole = std::floor(time.real());
  const Instant grain = unit_ < 1000 ? 1 : 1000;
  const Instant grains_in_unit = unit_ / grain;
  const double grains = std::nearbyint((time.real() - whole) * static_cast<double>(grains_in_unit));
  return reference_ + static_cast<Instant>(whole) * unit_ + static_cast<Instant>(grains) * grain;
}

Instant TimeCode::rounding(const Number& time, Type type) const {
  if (time.is_whole() || !std::isfinite(time.real())) return 0;
  const double error = std::ldexp(1.0, std::ilogb(time.real()) - (type == Type::float64 ? 52 : 24));
  return static_cast<Instant>(std::min(error, 1.0) * static_cast<double>(unit_));
}

Date TimeCode::date(const Number& time) const {
  const auto found = date_of(instant(time), calendar_);
  if (!found) throw Error(Kind::out_of_range, time.text(), ' ', escape_controls(units_), " is not a date");
  return *found;
}

Number TimeCode::nearest(Instant instant) const {
  const Instant elapsed = instant - reference_;
  const Wide whole = elapsed / unit_;
  if (elapsed % unit_ == 0) return Number::of_whole(whole);
  return Number::of_real(static_cast<double>(whole) +
                         static_cast<double>(elapsed % unit_) / static_cast<double>(unit_));
}

Number TimeCode::exactly(Instant wanted, Type type) const {
  Byte element[sizeof(double)];
  nearest(wanted).store(type, element);
  const Number held = Number::load_all(type, {element, implied_size(type)})[0];
  if (instant(held) == wanted) return held;
  throw Error(Kind::out_of_range, print_date(date_of(wanted, calendar_).value_or(Date())), " is ",
              nearest(wanted).text(), ' ', escape_controls(units_), ", which ", DataType(type).name(),
              " cannot hold exactly; use finer units");
}

}  // namespace zarr::core
