// Prints ticks in the proleptic Gregorian calendar, as NumPy does. Its times reach further, and are finer,
// than those of cf/calendar.h.
#include "cli/formats/time_text.h"

#include <array>
#include <chrono>

namespace zarrctl {
namespace {

// Divides `count`, rounding down, and returns the remainder.
int64_t split_off(int64_t& count, int64_t divisor) {
  const int64_t rest = count % divisor;
  count = count / divisor - (rest < 0 ? 1 : 0);
  return rest < 0 ? rest + divisor : rest;
}

std::string padded(int64_t number, size_t width) {
  std::string text = std::to_string(number);
  if (text.size() < width) text.insert(number < 0 ? 1 : 0, width - text.size(), '0');
  return text;
}

std::string day_text(int64_t days) {
  // The calendar repeats every 400 years, and <chrono> ends at year 32767.
  int64_t cycles = days;
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(split_off(cycles, 146097)))};
  return padded(static_cast<int>(date.year()) + 400 * cycles, 4) + '-' +
         padded(static_cast<unsigned>(date.month()), 2) + '-' + padded(static_cast<unsigned>(date.day()), 2);
}

// For hours and everything finer.
std::string clock_text(int64_t count, std::string_view unit) {
  constexpr std::array<std::string_view, 9> units = {"h", "m", "s", "ms", "us", "ns", "ps", "fs", "as"};
  size_t level = 0;
  while (level + 1 < units.size() && units[level] != unit) ++level;
  std::string text;
  for (; level > 2; --level) text = padded(split_off(count, 1000), 3).append(text);
  if (!text.empty()) text.insert(text.begin(), '.');
  for (; level > 0; --level) text.insert(0, ':' + padded(split_off(count, 60), 2));
  const int64_t hour = split_off(count, 24);
  return day_text(count) + 'T' + padded(hour, 2) + text;
}

// Empty if there is no unit, or if the date lies too far away.
std::optional<std::string> calendar_text(int64_t count, const DataType& type) {
  const std::string& unit = type.unit;
  const int64_t scale = unit == "W" ? 7 * type.unit_scale : type.unit_scale;
  if (unit == "generic" || __builtin_mul_overflow(count, scale, &count)) return std::nullopt;
  if (unit == "W" || unit == "D") return day_text(count);
  if (unit != "Y" && unit != "M") return clock_text(count, unit);
  const std::string month = unit == "M" ? '-' + padded(split_off(count, 12) + 1, 2) : "";
  if (__builtin_add_overflow(count, 1970, &count)) return std::nullopt;
  return padded(count, 4) + month;
}

}  // namespace

std::string date_text(int64_t ticks, const DataType& type) {
  const auto text = calendar_text(ticks, type);
  return text ? *text : duration_text(ticks, type) + " since 1970";
}

std::string duration_text(int64_t ticks, const DataType& type) {
  if (type.unit == "generic") return concat(ticks, " ticks");
  int64_t count = 0;
  if (__builtin_mul_overflow(ticks, type.unit_scale, &count))
    return concat(ticks, " x ", type.unit_scale, type.unit);
  return concat(count, ' ', type.unit);
}

}  // namespace zarrctl
