#include "cf/time_code.h"

#include <cmath>

namespace zarr::core {
namespace {

constexpr std::string_view since = " since ";
constexpr std::string_view words_for_since[] = {since, " after ", " from ", " ref ", " @ "};  // udunits' own

struct Unit {
  std::string_view name;
  std::string_view short_names;
  std::string_view numpy_name;
  Instant length;
  std::optional<Calendar> only_in = {};
};

constexpr Unit known_units[] = {{"days", "d", "D", one_day},
                                {"hours", "h hr hrs", "h", 3600 * one_second},
                                {"minutes", "min mins", "m", 60 * one_second},
                                {"seconds", "s sec secs", "s", one_second},
                                {"milliseconds", "ms msec msecs millisec millisecs", "ms", 1'000'000},
                                {"microseconds", "us microsec microsecs", "us", 1000},
                                {"nanoseconds", "ns", "ns", 1},
                                {"months", "month", "", 30 * one_day, Calendar::days_360},
                                {"common_years", "common_year", "", 365 * one_day, Calendar::noleap}};

// These have no one length, or none that xarray knows.
constexpr std::string_view other_units =
    "week month mon year yr a common_year leap_year julian_year gregorian_year tropical_year sidereal_year "
    "calendar_year calendar_month decade century centuries kyr ka myr ma";

bool is_among_words(std::string_view words, std::string_view name) {
  const auto names = split(words, ' ');
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool is_other_unit(std::string_view name) {
  return is_among_words(other_units, name) ||
         (name.ends_with('s') && is_among_words(other_units, name.substr(0, name.size() - 1)));
}

const Unit* find_unit(const std::string& name, Calendar calendar) {
  for (const Unit& unit : known_units) {
    const bool matches =
        name == unit.name || name + 's' == unit.name || is_among_words(unit.short_names, name);
    if (matches && unit.only_in.value_or(calendar) == calendar) return &unit;
  }
  return nullptr;
}

struct UnitsText {
  std::string unit;  // in lower case
  std::string_view word;
  std::string_view reference;
};

std::optional<UnitsText> split_units(std::string_view units) {
  if (units.find(' ') == std::string_view::npos) return std::nullopt;
  const std::string lower = lower_case(units);
  for (const std::string_view word : words_for_since) {
    if (const size_t at = lower.find(word); at != std::string::npos)
      return UnitsText{std::string(trim(lower.substr(0, at))), word, units.substr(at + word.size())};
  }
  return std::nullopt;
}

// As in "2000-1-31" or "2000-01-31T12:00:00.5".
bool is_plain_date(std::string_view text) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  std::string marks;
  for (const char letter : text) {
    if (!is_digit(letter)) marks += letter == 'T' ? ' ' : letter;
  }
  return text.find('-') == 4 && is_digit(text.back()) && marks != "-- " && marks.size() >= 2 &&
         std::string_view("-- ::.").starts_with(marks);
}

}  // namespace

TimeCode::TimeCode(std::string_view units, std::string_view calendar)
    : calendar_(parse_calendar(calendar)), units_(units) {
  const auto text = split_units(units);
  if (!text)
    throw Error(Kind::invalid_argument, quote(units),
                R"( are not units of time such as "days since 1850-01-01")");
  const Unit* const found = find_unit(text->unit, calendar_);
  if (found == nullptr)
    throw Error(Kind::invalid_argument, quote(text->unit), " is no unit of time with one length in the ",
                calendar_name(calendar_),
                " calendar, so it gives no dates; use numbers, or count in days, hours, minutes or seconds");
  const Unit& unit = *found;
  const std::string_view reference = text->reference;
  unit_ = unit.length;
  reference_ = parse_date(reference, calendar_).begin;
  // Readers differ on short years, partial dates and time zones.
  if (units == concat(unit.name, since, reference) && is_plain_date(reference)) return;
  std::string spelled = print_date(date(Number::of_whole(0)));
  std::replace(spelled.begin(), spelled.end(), 'T', ' ');
  units_ = concat(unit.name, since, spelled);
}

bool TimeCode::describes(const DataType& type, const Json& attributes) {
  if (type.code == Type::datetime) return true;
  const Json& units = attributes.get("units");
  const auto text =
      (type.is_integer() || type.is_real()) && units.is_string() ? split_units(units.string()) : std::nullopt;
  // Neither "days since sowing" nor "metres from 0" are times.
  if (!text || text->reference.find_first_of("0123456789") == std::string_view::npos) return false;
  if (text->word == since) return true;
  const auto is_day_in = [&](Calendar calendar) {
    const auto period = unless_refused([&] { return parse_date(text->reference, calendar); });
    return period && period->end - period->begin <= one_day;
  };
  return (is_day_in(Calendar::all_leap) || is_day_in(Calendar::days_360)) &&
         (find_unit(text->unit, Calendar::standard) != nullptr || is_other_unit(text->unit));
}

bool TimeCode::lacks_dates(std::string_view units, Calendar calendar) {
  const auto text = split_units(units);
  if (!text || find_unit(text->unit, calendar) != nullptr) return false;
  const auto words = split(text->unit, ' ');
  const bool is_multiple = words.size() == 2 && parse_number<double>(words[0]);  // as in "3 hours"
  return is_multiple || is_other_unit(text->unit);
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
