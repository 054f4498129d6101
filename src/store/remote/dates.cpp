#include "store/remote/dates.h"

#include <algorithm>
#include <ctime>

#include "base/text.h"

namespace zarr::core {
namespace {

std::tm to_calendar(std::time_t seconds) {
  std::tm time{};
  gmtime_r(&seconds, &time);
  return time;
}

std::string two_digits(int number) { return concat(number / 10, number % 10); }

std::string print_clock(const std::tm& time, const char* between) {
  return concat(two_digits(time.tm_hour), between, two_digits(time.tm_min), between, two_digits(time.tm_sec));
}

}  // namespace

int64_t seconds_now() { return std::time(nullptr); }

std::string print_compact_time(int64_t seconds) {
  const std::tm time = to_calendar(seconds);
  return concat(time.tm_year + 1900, two_digits(time.tm_mon + 1), two_digits(time.tm_mday), 'T',
                print_clock(time, ""), 'Z');
}

std::string print_http_time(int64_t seconds) {
  constexpr std::string_view days = "SunMonTueWedThuFriSat";
  constexpr std::string_view months = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const std::tm time = to_calendar(seconds);
  return concat(days.substr(3 * time.tm_wday, 3), ", ", two_digits(time.tm_mday), ' ',
                months.substr(3 * time.tm_mon, 3), ' ', time.tm_year + 1900, ' ', print_clock(time, ":"),
                " GMT");
}

std::optional<int64_t> parse_iso_time(std::string_view text) {
  if (text.size() < 19 || text[4] != '-' || text[13] != ':') return std::nullopt;
  bool valid = true;
  const auto number = [&](size_t at, size_t digits) -> int {
    const auto value = parse_number<uint16_t>(text.substr(at, digits));
    valid = valid && value;
    return value.value_or(0);
  };
  std::tm time{};
  time.tm_year = number(0, 4) - 1900;
  time.tm_mon = number(5, 2) - 1;
  time.tm_mday = number(8, 2);
  time.tm_hour = number(11, 2);
  time.tm_min = number(14, 2);
  time.tm_sec = number(17, 2);
  const size_t zone = std::min(text.find_first_not_of(".0123456789", 19), text.size());
  const std::string_view offset = text.substr(zone);
  if (offset.size() >= 5 && (offset[0] == '+' || offset[0] == '-')) {
    time.tm_min -= (offset[0] == '+' ? 1 : -1) * (60 * number(zone + 1, 2) + number(text.size() - 2, 2));
  } else if (!offset.empty() && offset != "Z" && offset != "UTC") {
    return std::nullopt;
  }
  return valid ? std::optional<int64_t>(timegm(&time)) : std::nullopt;
}

}  // namespace zarr::core
