// How time is cut into periods, such as days or seasons.
#pragma once

#include "cf/calendar.h"
#include "cf/duration.h"

namespace zarr::core {

// Invariant: exactly one of `steps`, `duration` and `months` is positive.
struct Frequency {
  // Reads "day", "6 hours", "season" and the like. Throws Kind::invalid_argument.
  static Frequency parse(std::string_view text);

  // parse() reads it, and all spellings of one frequency give the same.
  std::string text() const;
  // Whether each period of `longer` is made of whole periods of this one.
  bool fits_into(const Frequency& longer) const;
  // Not for steps. Months and years follow the calendar, and other periods are counted from the midnight
  // before `origin`, as xarray counts them.
  Period period_at(Instant instant, Instant origin, Calendar calendar) const;

  int64_t steps = 0;
  Duration duration = 0;
  int64_t months = 0;
  bool starts_in_december = false;
};

// These count months from January of the year before 1. They throw Kind::out_of_range beyond `last_year`.
int64_t month_at(Instant instant, Calendar calendar);
Instant month_start(int64_t month, Calendar calendar);

// For messages.
std::string print_instant(Instant instant, Calendar calendar);

}  // namespace zarr::core
