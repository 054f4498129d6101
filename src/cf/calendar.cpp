#include "cf/calendar.h"

#include <tuple>

namespace zarr::core {
namespace {

constexpr std::pair<std::string_view, Calendar> calendars[] = {
    {"standard", Calendar::standard},  {"proleptic_gregorian", Calendar::proleptic_gregorian},
    {"julian", Calendar::julian},      {"noleap", Calendar::noleap},
    {"all_leap", Calendar::all_leap},  {"360_day", Calendar::days_360},
    {"gregorian", Calendar::standard}, {"365_day", Calendar::noleap},
    {"366_day", Calendar::all_leap}};

// Here and below, years count through 0, and `rule` is never the standard calendar, which has two.
Wide days_before_year(Wide year, Calendar rule) {
  const auto multiples_before = [&](int of) { return floor_divide(year + of - 1, of); };
  switch (rule) {
    case Calendar::julian:
      return 365 * year + multiples_before(4) - 2;  // its year 0 begins two days before the Gregorian one
    case Calendar::noleap:
      return 365 * year;
    case Calendar::all_leap:
      return 366 * year;
    case Calendar::days_360:
      return 360 * year;
    default:
      return 365 * year + multiples_before(4) - multiples_before(100) + multiples_before(400);
  }
}

int days_in_month(Wide year, int month, Calendar rule) {
  constexpr int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (rule == Calendar::days_360) return 30;
  const bool is_leap = days_before_year(year + 1, rule) - days_before_year(year, rule) == 366;
  return lengths[month - 1] + (month == 2 && is_leap ? 1 : 0);
}

Wide day_number(Wide year, int month, int day, Calendar rule) {
  Wide days = days_before_year(year, rule) + day - 1;
  for (int earlier = 1; earlier < month; ++earlier) days += days_in_month(year, earlier, rule);
  return days;
}

Wide first_gregorian_day() { return day_number(1582, 10, 15, Calendar::proleptic_gregorian); }

std::string padded(int64_t number, size_t width) {
  const std::string digits = concat(std::abs(number));
  return concat(number < 0 ? "-" : "", std::string(width - std::min(width, digits.size()), '0'), digits);
}

}  // namespace

Calendar parse_calendar(std::string_view name) {
  const std::string wanted = lower_case(trim(name));
  if (wanted.empty()) return Calendar::standard;
  std::vector<std::string> names;
  for (const auto& [known, calendar] : calendars) {
    if (wanted == known) return calendar;
    names.emplace_back(known);
  }
  throw Error(Kind::invalid_argument, "unknown calendar ", quote(name), suggest(wanted, names));
}

std::string_view calendar_name(Calendar calendar) { return calendars[static_cast<int>(calendar)].first; }

std::string print_date(const Date& date) {
  std::string text = concat(padded(date.year, 4), '-', padded(date.month, 2), '-', padded(date.day, 2), 'T',
                            padded(date.hour, 2), ':', padded(date.minute, 2), ':', padded(date.second, 2));
  if (date.nanosecond == 0) return text;
  text += '.' + padded(date.nanosecond, 9);
  return date.nanosecond % 1000 == 0 ? text.substr(0, text.size() - 3) : text;
}

Instant instant_of(const Date& date, Calendar calendar) {
  const bool before_reform = std::tie(date.year, date.month, date.day) < std::tuple(1582, 10, 15);
  const Calendar rule = calendar != Calendar::standard ? calendar
                        : before_reform                ? Calendar::julian
                                                       : Calendar::proleptic_gregorian;
  const Wide year = date.year < 0 && lacks_year_zero(calendar) ? date.year + 1 : date.year;
  const auto within = [](int value, int first, int last) { return value >= first && value <= last; };
  const bool exists = within(date.year, -last_year, last_year) &&
                      (date.year != 0 || !lacks_year_zero(calendar)) && within(date.month, 1, 12) &&
                      within(date.day, 1, days_in_month(year, date.month, rule)) &&
                      within(date.hour, 0, 23) && within(date.minute, 0, 59) && within(date.second, 0, 59) &&
                      within(date.nanosecond, 0, one_second - 1);
  const Wide day = exists ? day_number(year, date.month, date.day, rule) : 0;
  if (!exists || (calendar == Calendar::standard && before_reform && day >= first_gregorian_day()))
    throw Error(Kind::invalid_argument, "the ", calendar_name(calendar), " calendar has no date ",
                print_date(date));
  return day * one_day + (date.hour * 3600 + date.minute * 60 + date.second) * one_second + date.nanosecond;
}

std::optional<Date> date_of(Instant instant, Calendar calendar) {
  const Wide day = floor_divide(instant, one_day);
  const Calendar rule = calendar != Calendar::standard ? calendar
                        : day < first_gregorian_day()  ? Calendar::julian
                                                       : Calendar::proleptic_gregorian;
  Wide year = floor_divide(day * 400, days_before_year(400, rule) - days_before_year(0, rule)) + 1;
  while (days_before_year(year, rule) > day) --year;
  if (year > last_year || year <= -last_year) return std::nullopt;
  Date date{static_cast<int32_t>(year <= 0 && lacks_year_zero(calendar) ? year - 1 : year)};
  date.day = static_cast<int32_t>(day - days_before_year(year, rule)) + 1;
  while (date.day > days_in_month(year, date.month, rule))
    date.day -= days_in_month(year, date.month++, rule);
  const Instant time = instant - day * one_day;
  const auto seconds = static_cast<int32_t>(time / one_second);
  return Date{date.year,
              date.month,
              date.day,
              seconds / 3600,
              seconds / 60 % 60,
              seconds % 60,
              static_cast<int32_t>(time % one_second)};
}

}  // namespace zarr::core
