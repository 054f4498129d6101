// Durations, such as a forecast's lead times: their text, and the numbers that a variable stores for them.
#pragma once

#include "base/json/json.h"
#include "cf/number.h"

namespace zarr::core {

// In nanoseconds.
using Duration = Wide;

// Reads "6h", "1.5 days", "-1d 12h" or ISO 8601's "PT6H", to the nearest nanosecond. Throws
// Kind::invalid_argument, also for months and years, which have no one length.
Duration parse_duration(std::string_view text);

// As "90 minutes", in the longest unit that leaves no fraction and is no longer than `longest_unit`.
std::string print_duration(Duration duration, Duration longest_unit);

class DurationCode {
 public:
  // Empty unless the type is timedelta64 with a unit from weeks to nanoseconds, or a number with units such
  // as "hours". `type` is that of the unpacked numbers.
  static std::optional<DurationCode> of(const DataType& type, const Json& attributes);

  Duration unit() const { return unit_; }

  // The lowest and the highest stored number that stand for a duration. If none does, the lowest is the
  // greater of the two.
  std::pair<Number, Number> numbers_for(Duration duration) const;
  // It need not fit the type.
  Number nearest(Duration duration) const;
  // Throws Kind::out_of_range unless a stored number gives the duration back.
  Number exactly(Duration duration) const;
  // A real gives the roundest duration that it stands for. Throws Kind::out_of_range.
  Duration duration(const Number& number) const;

 private:
  DurationCode(Type type, Duration unit) : type_(type), unit_(unit) {}

  Number as_held(const Number& number) const;

  Type type_;
  Duration unit_;
};

// xarray shows a coordinate with units such as "hours" as durations only if its attribute "dtype" says so.
void mark_as_durations(Json& attributes, const DataType& type, bool was_given_durations);

}  // namespace zarr::core
