// A model's time, step by step. Models add up reals, so their times are taken with some slack.
#pragma once

#include "cf/frequency.h"
#include "cf/time_code.h"

namespace zarr::core {

// Invariant: each step begins where the last has ended, give or take slack().
struct ModelClock {
  // Of a time or a step that the model gives. They throw Kind::invalid_argument.
  static Instant instant_of(double time, const TimeCode& code);
  static Duration step_of(double step, const TimeCode& code);

  static ModelClock parse(const Json& json);
  Json print() const;

  Duration slack() const;
  bool is_at(Instant instant) const { return std::max(instant - now, now - instant) <= slack(); }
  bool has_reached(Instant instant) const { return now + slack() >= instant; }
  // Of a sample in this step. Even steps have exactly 1, so that their sums need no product.
  double weight() const {
    return step == first_step ? 1 : static_cast<double>(step) / static_cast<double>(first_step);
  }

  void set_step(Duration length, bool was_given);
  // `instant` must be within the slack.
  void set_now(Instant instant);

  Instant now = 0;    // when the current step begins, or the next if the last has ended
  Duration step = 0;  // 0 until it is known
  Duration first_step = 0;
  bool is_step_given = false;
  // All streams count their periods from these, also those that join at a restart.
  Instant origin = 0;  // just after the run's first time
  int64_t steps = 0;   // that have ended
};

// As a list of seconds and nanoseconds, since few readers of JSON keep longer integers.
Json print_nanoseconds(Wide nanoseconds);
Wide parse_nanoseconds(const Json& json);

}  // namespace zarr::core
