// Dates, and CF time: a number of units since a reference date, in a calendar.
#ifndef ZARR_CPP_TIME_HPP
#define ZARR_CPP_TIME_HPP

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "zarr/cpp/dtype.hpp"
#include "zarr/cpp/text.hpp"

namespace zarr {

// A date in any calendar: it may be 30 February.
struct Date {
  std::int32_t year = 1, month = 1, day = 1, hour = 0, minute = 0, second = 0, nanosecond = 0;
};

namespace detail {

inline std::array<std::int32_t, ZARR_DATE_PARTS> parts(const Date& date) {
  return {date.year, date.month, date.day, date.hour, date.minute, date.second, date.nanosecond};
}

// An integer stays one, since a double would round it.
template <class T>
using ExactTime = std::conditional_t<is_integer<T>, T, double>;

}  // namespace detail

inline bool operator==(const Date& a, const Date& b) { return detail::parts(a) == detail::parts(b); }
inline bool operator!=(const Date& a, const Date& b) { return !(a == b); }

// Converts between dates and times in `units`, such as "days since 1850-01-01". zarr/time.h lists the
// calendars.
class CFTime {
 public:
  explicit CFTime(std::string_view units, std::string_view calendar = "standard")
      : units_(detail::terminated(units)), calendar_(detail::terminated(calendar)) {}

  // A date that the calendar lacks, or that no double holds, is an error.
  double to_time(const Date& date) const {
    return detail::get<double>(zarr_time_from_parts, units_.c_str(), calendar_.c_str(),
                               detail::parts(date).data());
  }
  double to_time(std::string_view date) const {
    return detail::get<double>(zarr_time_from_date, units_.c_str(), calendar_.c_str(),
                               detail::terminated(date).c_str());
  }

  template <class T>
  Date to_date(T time) const {
    const detail::ExactTime<T> exact = time;
    std::int32_t out[ZARR_DATE_PARTS] = {};
    check(zarr_time_number_to_parts(units_.c_str(), calendar_.c_str(),
                                    detail::code(dtype_of<decltype(exact)>), &exact, out));
    return {out[0], out[1], out[2], out[3], out[4], out[5], out[6]};
  }

  // Such as "2000-01-31T12:00:00".
  template <class T>
  std::string to_text(T time) const {
    const detail::ExactTime<T> exact = time;
    return detail::get_text(zarr_time_number_to_date, units_.c_str(), calendar_.c_str(),
                            detail::code(dtype_of<decltype(exact)>), &exact);
  }

 private:
  std::string units_, calendar_;
};

}  // namespace zarr

#endif
