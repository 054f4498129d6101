// Dates and durations as text. A `unit` is NumPy's, such as "s" or "10ms", or empty.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace zarrctl {

constexpr int64_t not_a_time = INT64_MIN;

// ISO 8601, as precise as the unit: "2020-07", "2020-07-01T12:00:00.250".
std::string date_text(int64_t ticks, std::string_view unit);

// "90 s".
std::string duration_text(int64_t ticks, std::string_view unit);

}  // namespace zarrctl
