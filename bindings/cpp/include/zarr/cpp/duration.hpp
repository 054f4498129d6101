// std::chrono's durations, which the C library takes as text.
#ifndef ZARR_CPP_DURATION_HPP
#define ZARR_CPP_DURATION_HPP

#include <chrono>
#include <cmath>
#include <cstdint>
#include <ratio>
#include <string>
#include <type_traits>

#include "zarr/cpp/handle.hpp"

namespace zarr::detail {

template <class T>
inline constexpr bool is_duration = false;
template <class Rep, class Period>
inline constexpr bool is_duration<std::chrono::duration<Rep, Period>> = true;

// The library multiplies, so that a count of days or hours cannot overflow.
template <class Rep, class Period>
std::string duration_text(std::chrono::duration<Rep, Period> duration) {
  if constexpr (std::is_floating_point_v<Rep>) {
    const long double ticks = std::chrono::duration<long double, std::nano>(duration).count();
    if (std::isnan(ticks)) return "NaT";
    if (std::abs(ticks) >= 0x1p63L) refuse("a duration of reals must be shorter than 292 years");
    return std::to_string(std::llround(ticks)) + " ns";
  } else {
    using Nanoseconds = std::ratio_divide<Period, std::nano>;
    static_assert(Nanoseconds::den == 1, "a duration's tick must be a whole number of nanoseconds");
    constexpr const char* names[] = {" d", " h", " min", " s", " ms", " us", " ns"};
    constexpr std::int64_t lengths[] = {
        86'400'000'000'000, 3'600'000'000'000, 60'000'000'000, 1'000'000'000, 1'000'000, 1000, 1};
    std::size_t unit = 0;
    while (Nanoseconds::num % lengths[unit] != 0) ++unit;
    std::conditional_t<std::is_signed_v<Rep>, std::int64_t, std::uint64_t> count = 0;
    if (__builtin_mul_overflow(duration.count(), Nanoseconds::num / lengths[unit], &count))
      refuse("a duration is too long for 64 bits");
    return std::to_string(count) + names[unit];
  }
}

}  // namespace zarr::detail

#endif
