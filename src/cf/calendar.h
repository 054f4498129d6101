// The calendars of the CF conventions.
#pragma once

#include <optional>
#include <string_view>

#include "cf/number.h"

namespace zarr::core {

enum class Calendar { standard, proleptic_gregorian, julian, noleap, all_leap, days_360 };

// "" is the standard one. Throws Kind::invalid_argument.
Calendar parse_calendar(std::string_view name);
std::string_view calendar_name(Calendar calendar);
inline bool lacks_year_zero(Calendar calendar) {
  return calendar == Calendar::standard || calendar == Calendar::julian;
}

// Nanoseconds from an origin that is the same in the first three calendars.
using Instant = Wide;
constexpr Instant one_second = 1'000'000'000;
constexpr Instant one_day = 86400 * one_second;
constexpr int32_t last_year = 1'000'000'000;

struct Date {
  int32_t year = 1;
  int32_t month = 1;
  int32_t day = 1;
  int32_t hour = 0;
  int32_t minute = 0;
  int32_t second = 0;
  int32_t nanosecond = 0;
};

// As "2000-01-31T12:00:00", with a fraction only if there is one.
std::string print_date(const Date& date);

// Throws Kind::invalid_argument for a date that the calendar lacks.
Instant instant_of(const Date& date, Calendar calendar);
// Empty beyond `last_year`.
std::optional<Date> date_of(Instant instant, Calendar calendar);

// What a date's text stands for: "2000-02" lasts a month.
struct Period {
  Instant begin;
  Instant end;
};

// Throws Kind::invalid_argument, also for a text that could be two dates.
Period parse_date(std::string_view text, Calendar calendar);

}  // namespace zarr::core
