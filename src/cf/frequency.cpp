#include "cf/frequency.h"

namespace zarr::core {
namespace {

struct PeriodUnit {
  std::string_view name;
  std::string_view other_names;
  Frequency one;
};

constexpr PeriodUnit period_units[] = {{"step", "", {.steps = 1}},
                                       {"second", "s", {.duration = one_second}},
                                       {"minute", "min", {.duration = 60 * one_second}},
                                       {"hour", "h hr hourly", {.duration = 3600 * one_second}},
                                       {"day", "d daily", {.duration = one_day}},
                                       {"month", "mon monthly", {.months = 1}},
                                       {"season", "seasonal", {.months = 3, .starts_in_december = true}},
                                       {"year", "yr yearly annual", {.months = 12}}};

constexpr int64_t most_units_in_period = 1'000'000;

const Frequency& one_period_of(const std::string& unit) {
  std::vector<std::string> names;
  for (const PeriodUnit& known : period_units) {
    const auto others = split(known.other_names, ' ');
    if (unit == known.name || unit == concat(known.name, 's') ||
        (!unit.empty() && std::find(others.begin(), others.end(), unit) != others.end()))
      return known.one;
    names.emplace_back(known.name);
  }
  throw Error(Kind::invalid_argument, "unknown unit ", quote(unit), suggest(unit, names));
}

int64_t first_month_of(const Frequency& frequency) { return frequency.starts_in_december ? -1 : 0; }

}  // namespace

Frequency Frequency::parse(std::string_view text) {
  return in_context(concat("the period ", quote(text)), [&] {
    const std::string lower = lower_case(trim(text));
    const size_t digits = std::min(lower.find_first_not_of("+-.0123456789"), lower.size());
    const int64_t count = digits == 0 ? 1 : parse_number<int64_t>(lower.substr(0, digits)).value_or(0);
    if (count < 1 || count > most_units_in_period)
      throw Error(Kind::invalid_argument, "its count must be a whole number from 1 to ",
                  most_units_in_period);
    Frequency frequency = one_period_of(std::string(trim(std::string_view(lower).substr(digits))));
    frequency.steps *= count;
    frequency.duration *= count;
    frequency.months *= count;
    if (frequency.months > 0 && 12 % frequency.months != 0 &&
        (frequency.months % 12 != 0 || frequency.starts_in_december))
      throw Error(Kind::invalid_argument, "it does not divide a year, so it cannot follow the calendar");
    return frequency;
  });
}

std::string Frequency::text() const {
  for (auto unit = std::rbegin(period_units);; ++unit) {
    const Frequency& one = unit->one;
    const Wide own = one.steps > 0 ? steps : one.months > 0 ? months : duration;
    const Wide each = one.steps + one.months + one.duration;
    if (own > 0 && own % each == 0 && one.starts_in_december == starts_in_december)
      return own == each ? std::string(unit->name)
                         : concat(static_cast<int64_t>(own / each), ' ', unit->name, 's');
  }
}

bool Frequency::fits_into(const Frequency& longer) const {
  if (steps > 0) return steps == 1 || (longer.steps > 0 && longer.steps % steps == 0);
  if (longer.steps > 0) return false;
  if (duration > 0) return (longer.duration > 0 ? longer.duration : one_day) % duration == 0;
  return longer.months > 0 && longer.months % months == 0 &&
         (first_month_of(longer) - first_month_of(*this)) % months == 0;
}

Period Frequency::period_at(Instant instant, Instant origin, Calendar calendar) const {
  if (duration > 0) {
    const Instant midnight = floor_divide(origin, one_day) * one_day;
    const Instant begin = midnight + floor_divide(instant - midnight, duration) * duration;
    return {begin, begin + duration};
  }
  const int64_t phase = first_month_of(*this);
  const int64_t first =
      phase + static_cast<int64_t>(floor_divide(month_at(instant, calendar) - phase, months)) * months;
  return {month_start(first, calendar), month_start(first + months, calendar)};
}

int64_t month_at(Instant instant, Calendar calendar) {
  const auto date = date_of(instant, calendar);
  if (!date) throw Error(Kind::out_of_range, "a time lies beyond the year ", last_year);
  const int64_t year = date->year < 0 && lacks_year_zero(calendar) ? date->year + 1 : date->year;
  return year * 12 + date->month - 1;
}

Instant month_start(int64_t month, Calendar calendar) {
  const auto year = static_cast<int64_t>(floor_divide(month, 12));
  if (std::abs(year) >= last_year) throw Error(Kind::out_of_range, "a time lies beyond the year ", last_year);
  return instant_of({static_cast<int32_t>(year <= 0 && lacks_year_zero(calendar) ? year - 1 : year),
                     static_cast<int32_t>(month - year * 12 + 1)},
                    calendar);
}

std::string print_instant(Instant instant, Calendar calendar) {
  const auto date = date_of(instant, calendar);
  return date ? print_date(*date) : "a time without a date";
}

}  // namespace zarr::core
