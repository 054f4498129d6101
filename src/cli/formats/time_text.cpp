// Prints ticks in the proleptic Gregorian calendar, as NumPy does.
#include "cli/formats/time_text.h"

#include <array>
#include <charconv>
#include <chrono>
#include <optional>

namespace zarrctl {
namespace {

struct Time {
  int64_t count;
  std::string_view unit;  // without a factor
};

// Nothing if there is no unit, or if the count does not fit.
std::optional<Time> without_factor(int64_t ticks, std::string_view unit) {
  int64_t factor = 1;
  const auto end = std::from_chars(unit.data(), unit.data() + unit.size(), factor);
  unit.remove_prefix(static_cast<size_t>(end.ptr - unit.data()));
  if (unit.empty() || __builtin_mul_overflow(ticks, factor, &ticks)) return std::nullopt;
  return Time{ticks, unit};
}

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

std::optional<std::string> calendar_text(Time time) {
  if (time.unit == "W" && __builtin_mul_overflow(time.count, 7, &time.count)) return std::nullopt;
  if (time.unit == "W" || time.unit == "D") return day_text(time.count);
  if (time.unit != "Y" && time.unit != "M") return clock_text(time.count, time.unit);
  const std::string month = time.unit == "M" ? '-' + padded(split_off(time.count, 12) + 1, 2) : "";
  if (__builtin_add_overflow(time.count, 1970, &time.count)) return std::nullopt;
  return padded(time.count, 4) + month;
}

}  // namespace

std::string date_text(int64_t ticks, std::string_view unit) {
  if (ticks == not_a_time) return "NaT";
  const auto time = without_factor(ticks, unit);
  const auto text = time ? calendar_text(*time) : std::nullopt;
  return text ? *text : duration_text(ticks, unit) + " since 1970";
}

std::string duration_text(int64_t ticks, std::string_view unit) {
  if (ticks == not_a_time) return "NaT";
  if (const auto time = without_factor(ticks, unit))
    return std::to_string(time->count) + ' ' + std::string(time->unit);
  return std::to_string(ticks) + (unit.empty() ? " ticks" : " x " + std::string(unit));
}

}  // namespace zarrctl
