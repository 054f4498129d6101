// Where a model's time falls among the steps of a variable, which may have another calendar, and may repeat.
#pragma once

#include "cf/frequency.h"
#include "cf/time_code.h"

namespace zarr::core {

// Invariant: the times rise, and with a cycle they span no more than that. Each step has bounds, which hold
// its time and overlap no others.
class ForcingTimes {
 public:
  struct Steps {
    std::vector<Instant> times;
    std::vector<Period> bounds;  // none, or one for each step
    bool are_points;             // so their times count, wherever those lie within their bounds
    Duration slack;              // by which a stored time may be rounded
    Calendar calendar;
  };
  // The value is (1 - weight) x that of `before` + weight x that of `after`.
  struct Place {
    size_t before;
    size_t after;
    double weight;
    bool is_nearer_after = false;  // or lies within that one's bounds
  };

  // Both throw Kind::invalid_argument; the second also Kind::out_of_range.
  ForcingTimes(Steps steps, std::optional<Frequency> cycle, Calendar model_calendar);
  Place place_of(Instant model_time) const;

  // Empty at an end, unless the steps repeat.
  std::optional<size_t> neighbour(size_t step, bool is_later) const;

 private:
  void follow_bounds();
  Instant with_same_date(Instant instant, Calendar from, int64_t added_months) const;
  Instant in_own_time(Instant model_time) const;

  Steps steps_;
  std::optional<Frequency> cycle_;
  Calendar model_calendar_;
  Period reach_ = {};      // of the first and the last step, with their bounds
  Instant cycle_end_ = 0;  // when the first step comes again
};

}  // namespace zarr::core
