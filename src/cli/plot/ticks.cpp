// Tries ever longer steps until the ticks fit.
#include "cli/plot/ticks.h"

#include <algorithm>
#include <array>

namespace zarrctl::plot {
namespace {

// Unlike a core::Date, it can be counted through by the number of a part.
using Date = std::array<int32_t, 6>;
enum DatePart : uint8_t { year, month, day, hour, minute, second };

std::string digits_text(double value, int precision) {
  std::string text = significant_text(value, precision);
  if (const size_t e = text.find('e'); e != std::string::npos)
    text = text.substr(0, e + 1) + std::to_string(std::stoi(text.substr(e + 1)));
  return text;
}

// With the sign or hemisphere of `value`, whose magnitude `digits` writes.
std::string signed_text(const Scale& scale, double value, const std::function<std::string(double)>& digits) {
  if (scale.hemispheres.empty()) return (value < 0 ? "−" : "") + digits(std::abs(value));
  if (scale.hemispheres == "WE") value = std::remainder(value, 360);
  const std::string text = digits(std::abs(value)) + "°";
  return value == 0 || std::abs(value) == 180 ? text : text + scale.hemispheres[value > 0 ? 1 : 0];
}

// As many digits as tell multiples of 10^`exponent` apart.
std::string tick_text(const Scale& scale, double value, int exponent) {
  if (!scale.names.empty()) return scale.names[static_cast<size_t>(value)];
  const double largest = std::max(std::abs(scale.low), std::abs(scale.high));
  return signed_text(scale, value, [&](double size) -> std::string {
    if (largest < 1e7 && largest >= 1e-3) return fixed_text(size, std::max(-exponent, 0));
    if (size == 0) return "0";
    const int lead = std::max(static_cast<int>(std::floor(std::log10(largest))), exponent);
    return fixed_text(size / std::pow(10.0, lead), lead - exponent) + 'e' + std::to_string(lead);
  });
}

// Each is coarser than the one before.
std::vector<Ticks> number_choices(const Scale& scale, int most) {
  std::vector<Ticks> choices;
  const double finest = std::max({scale.high / most - scale.low / most, scale.is_whole ? 1.0 : 1e-307});
  const int first = static_cast<int>(std::floor(std::log10(finest)));
  for (int exponent = first; exponent <= std::min(first + 2, 308); ++exponent) {
    std::vector<double> factors = {1, 2, 5};
    if (!scale.hemispheres.empty() && exponent == 1) factors = {1, 1.5, 3, 6, 9};
    if (!scale.hemispheres.empty() && exponent == 2) factors = {1.8};
    for (const double factor : factors) {
      const double step = factor * std::pow(10.0, exponent);
      if (step < finest * 0.999 || std::isinf(step)) continue;
      Ticks& ticks = choices.emplace_back();
      const double start = std::ceil(scale.low / step - 1e-9);
      for (int i = 0; i <= most + 1 && start + i <= scale.high / step + 1e-9; ++i)
        ticks.push_back({scale.share((start + i) * step), tick_text(scale, (start + i) * step, exponent)});
    }
  }
  return choices;
}

std::optional<Date> date_at(const TimeCode& time, double value) {
  const auto date = date_of(time.instant(Number::of_real(value)), time.calendar());
  if (!date) return std::nullopt;
  return Date{date->year, date->month, date->day, date->hour, date->minute, date->second};
}

// Empty for a date that the calendar lacks, or that no float64 stands for.
std::optional<double> value_at(const TimeCode& time, const Date& date) {
  const core::Date whole{date[year], date[month], date[day], date[hour], date[minute], date[second]};
  return unless_refused(
      [&] { return time.exactly(instant_of(whole, time.calendar()), Type::float64).real(); });
}

// The parts from `first` to `last`, as in ISO 8601.
std::string parts_text(const Date& date, int first, int last) {
  std::string text;
  for (int part = first; part <= last; ++part) {
    std::string number = std::to_string(date[part]);
    const size_t width = part == year ? 4 : 2;
    if (date[part] >= 0 && number.size() < width) number.insert(0, width - number.size(), '0');
    text += part > first ? " -- ::"[part] + number : number;
  }
  return text;
}

// Every multiple of `step` in one part of the date. Those that the calendar lacks are passed over.
Ticks date_ticks(const Scale& scale, Date date, int part, int step, int most) {
  constexpr Date firsts = {0, 1, 1, 0, 0, 0};
  Date ends = {INT32_MAX, 13, 32, 24, 60, 60};
  if (part == day && step > 1) ends[day] = 31 - step / 2;  // not just before the next month's first
  std::copy(firsts.begin() + part + 1, firsts.end(), date.begin() + part + 1);
  date[part] -= (date[part] - firsts[part]) % step;
  Ticks ticks;
  for (int tries = 0; tries < 4 * most + 100 && std::ssize(ticks) <= most; ++tries) {
    if (const auto value = value_at(*scale.time, date)) {
      if (*value > scale.high) break;
      const bool is_clock = part > day && date[hour] + date[minute] + date[second] > 0;
      if (*value >= scale.low)
        ticks.push_back({scale.share(*value), is_clock ? parts_text(date, hour, std::max<int>(part, minute))
                                                       : parts_text(date, year, std::min<int>(part, day))});
    } else if (date[year] == 0 && part > year) {  // the calendar has no such year
      date = firsts;
      date[year] = 1;
      continue;
    }
    date[part] += step;
    for (int carried = part; carried > year && date[carried] >= ends[carried]; ++date[--carried])
      date[carried] = firsts[carried];
  }
  return ticks;
}

// None for less than two seconds, or past the ends of the calendar.
std::vector<Ticks> date_choices(const Scale& scale, int most) {
  const auto first = date_at(*scale.time, scale.low);
  if (!first || !date_at(*scale.time, scale.high) || date_ticks(scale, *first, second, 1, 2).size() < 2)
    return {};
  std::vector<std::vector<int>> steps = {
      {}, {1, 2, 3, 6}, {1, 2, 5, 10, 15}, {1, 3, 6, 12}, {1, 5, 10, 15, 30}, {1, 5, 10, 15, 30}};
  for (int power = 1; power <= 100'000'000; power *= 10)
    steps[year].insert(steps[year].end(), {power, 2 * power, 5 * power});
  std::vector<Ticks> choices;
  for (int part = second; part >= year; --part) {
    for (const int step : steps[part]) {
      Ticks ticks = date_ticks(scale, *first, part, step, most);
      if (std::ssize(ticks) <= most) choices.push_back(std::move(ticks));
    }
  }
  return choices;
}

}  // namespace

Ticks choose_ticks(const Scale& scale, double length, int most,
                   const std::function<double(const std::string&)>& room) {
  if (!scale.names.empty()) most = std::max(most, 40);
  std::vector<Ticks> choices = scale.time ? date_choices(scale, most) : std::vector<Ticks>();
  if (choices.empty()) choices = number_choices(scale, most);
  const auto collide = [&](const Tick& a, const Tick& b) {
    return std::abs(b.share - a.share) * length < (room(a.text) + room(b.text)) / 2;
  };
  for (const Ticks& ticks : choices) {
    if (std::adjacent_find(ticks.begin(), ticks.end(), collide) == ticks.end()) return ticks;
  }
  return {};
}

std::string label_text(const Scale& scale, double value) {
  if (std::isnan(value)) return "missing";
  if (const auto date = scale.time ? date_at(*scale.time, value) : std::nullopt) {
    const bool has_clock = (*date)[hour] + (*date)[minute] > 0;
    return parts_text(*date, year, (*date)[second] > 0 ? second : has_clock ? minute : day);
  }
  return signed_text(scale, value, [](double size) {
    return digits_text(size, size == std::floor(size) && size < 1e15 ? 15 : 7);
  });
}

std::string time_context(const Scale& scale, const std::string& units) {
  if (date_choices(scale, 10).empty()) return " (" + units + ')';
  const Date first = *date_at(*scale.time, scale.low);
  return date_ticks(scale, first, day, 1, 1).empty() ? " on " + parts_text(first, year, day) : "";
}

}  // namespace zarrctl::plot
