// CF time: a number of units since a reference date.
#pragma once

#include "base/json/json.h"
#include "cf/calendar.h"

namespace zarr::core {

class TimeCode {
 public:
  // Throws Kind::invalid_argument.
  TimeCode(std::string_view units, std::string_view calendar);

  // Whether a variable claims to hold times: by its units, or by being of a datetime type.
  static bool describes(const DataType& type, const Json& attributes);
  // Whether the units count in something like years, so that the times can be stored but give no dates.
  static bool lacks_dates(std::string_view units, Calendar calendar);
  static TimeCode of(const DataType& type, const Json& attributes);

  Calendar calendar() const { return calendar_; }
  Instant unit() const { return unit_; }
  Instant reference() const { return reference_; }
  // With the same reference date.
  TimeCode counted_in(std::string_view unit) const;
  // As they were given, unless some reader would stumble over that spelling.
  const std::string& units() const { return units_; }
  bool means_the_same_as(const TimeCode& other) const {
    return calendar_ == other.calendar_ && unit_ == other.unit_ && reference_ == other.reference_;
  }
  // Whether xarray decodes such times with cftime rather than NumPy.
  bool needs_cftime() const;

  // To the nearest microsecond, unless the unit is finer. What is far out of range stays so, in order.
  Instant instant(const Number& time) const;
  // How far a real of `type` may lie from the instant that it was meant to be.
  Instant rounding(const Number& time, Type type) const;
  // Throws Kind::out_of_range.
  Date date(const Number& time) const;

  Number nearest(Instant instant) const;
  // Throws Kind::out_of_range unless a value of `type` gives the instant back.
  Number exactly(Instant instant, Type type) const;

 private:
  Calendar calendar_;
  Instant unit_ = 0;
  Instant reference_ = 0;
  std::string units_;
};

}  // namespace zarr::core
