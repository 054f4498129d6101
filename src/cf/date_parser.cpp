// Dates as files and people spell them. What can be read in two ways is refused.
#include <array>

#include "cf/calendar.h"

namespace zarr::core {
namespace {

constexpr std::string_view month_names[] = {"january",   "february", "march",    "april",
                                            "may",       "june",     "july",     "august",
                                            "september", "october",  "november", "december"};

class DateParser {
 public:
  explicit DateParser(std::string_view text) : text_(text), lower_(lower_case(trim(text))), rest_(lower_) {}

  Period parse(Calendar calendar) {
    // GrADS has the time first, as in 06:30Z01JAN2000.
    const size_t first_letter = rest_.find_first_not_of("0123456789:");
    if (first_letter <= 5 && first_letter + 1 < rest_.size() && rest_[first_letter] == 'z') {
      read_time(':');
      if (!take("z") || read_day() < 2) fail();
    } else if (parts_ = read_day(); parts_ == 3) {
      read_time_after_day();
    }
    const Instant offset = parts_ >= 3 ? read_zone() : 0;
    if (parts_ < 3) take_utc();
    if (!rest_.empty()) fail();
    return {instant_of(date_, calendar) - offset, end_in(calendar) - offset};
  }

 private:
  // A number, or the name of a month.
  struct Field {
    int32_t value = 0;
    size_t digits = 0;
    bool is_name() const { return digits == 0; }
    bool is_year() const { return digits > 2; }
  };

  Instant end_in(Calendar calendar) const {
    constexpr Instant lengths[] = {one_day, 3600 * one_second, 60 * one_second, one_second, 1};
    if (parts_ >= 3) return instant_of(date_, calendar) + lengths[parts_ - 3];
    Date next = date_;
    next.month = parts_ == 1 ? 1 : next.month % 12 + 1;
    if (next.month == 1) next.year += next.year == -1 && lacks_year_zero(calendar) ? 2 : 1;
    return instant_of(next, calendar);
  }

  // Returns how many of year, month and day the text has.
  size_t read_day() {
    const bool is_negative = take("-");
    const bool has_sign = is_negative || take("+");
    const size_t digits = count_digits();
    if (!has_sign && digits >= 8 && digits % 2 == 0 && rest_.substr(digits, 1) != "-") {
      date_.year = number(4);
      date_.month = number(2);
      date_.day = number(2);
      return 3;
    }
    std::array<Field, 3> fields{read_field()};
    std::string separators;
    for (size_t i = 1; i < fields.size() && has_field(); ++i) {
      separators += take_separator();
      fields[i] = read_field();
    }
    const size_t count = separators.size() + 1;
    // In "1950 Jan 12:00" the last number is no day.
    if ((has_sign && digits == 0) ||
        (separators.ends_with(' ') && rest_.starts_with(':') && !fields[2].is_year()))
      fail();
    if (has_sign) fields[0].digits = 4;  // only a year has one
    if (fields[0].is_name() || (count > 1 && fields[1].is_name())) {
      order_named(fields, count);
    } else {
      order_numbers(fields, separators);
    }
    const auto& [year, month, day] = fields;
    if (month.is_year() || day.is_year() || (count == 3 && day.is_name())) fail();
    date_.year = is_negative ? -year.value : year.value;
    if (count > 1) date_.month = month.value;
    if (count > 2) date_.day = day.value;
    return count;
  }

  // These two put the year first and the day last.
  void order_named(std::array<Field, 3>& fields, size_t count) const {
    if (count == 1 || (count == 3 && fields[0].is_name() && fields[1].is_year())) fail();
    if (count == 3 && fields[0].is_name()) std::swap(fields[0], fields[1]);
    if (!fields[0].is_year()) std::swap(fields[0], fields[count - 1]);
    if (!fields[0].is_year()) fail_ambiguous();
  }

  void order_numbers(std::array<Field, 3>& fields, std::string_view separators) const {
    auto& [first, second, third] = fields;
    // 200701 may be a year, a month or a day, and 2007.5 a year with a fraction.
    if ((separators.empty() && first.digits > 5) || separators == ".") fail_ambiguous();
    if (separators.empty()) return;
    if (separators == " " || separators.front() != separators.back()) fail();
    if (first.is_year()) return;
    // CF's own short years, as in 1-1-1, come first.
    const bool has_dashes = separators[0] == '-';
    if (has_dashes && !third.is_year() && !second.is_year()) return;
    const bool has_one_reading =
        std::max(first.value, second.value) > 12 || (first.value == second.value && !has_dashes);
    if (!third.is_year() || !has_one_reading) fail_ambiguous();
    if (second.value > 12) std::swap(first, second);
    std::swap(first, third);
  }

  bool has_field() {
    const std::string_view before = rest_;
    take_separator();
    const bool found = count_digits() > 0 || month_ahead() != 0;
    rest_ = before;
    return found;
  }

  char take_separator() {
    const char first = rest_.empty() ? ' ' : rest_[0];
    const bool is_mark = take("-/.");
    take(",");
    rest_ = trim(rest_);
    return is_mark ? first : ' ';
  }

  Field read_field() {
    if (const size_t digits = count_digits(); digits > 0 && digits < 10) return {number(digits), digits};
    const int32_t month = month_ahead();
    if (month == 0) fail();
    rest_.remove_prefix(word_ahead().size());
    return {month, 0};
  }

  int32_t month_ahead() const {
    const std::string_view word = word_ahead();
    for (int32_t month = 1; month <= 12 && word.size() >= 3; ++month) {
      if (month_names[month - 1].starts_with(word)) return month;
    }
    return 0;
  }

  void read_time_after_day() {
    const bool has_underscore = take("_");
    const bool is_announced = has_underscore || take(",:-");
    rest_ = trim(rest_);
    take("t");
    if (!is_announced && count_digits() == 0) return;
    // WRF's file names have underscores in place of colons.
    read_time(has_underscore && rest_.find(':') == std::string_view::npos ? '_' : ':');
    rest_ = trim(rest_);
    if (const std::string_view half = word_ahead(); half == "am" || half == "pm") {
      if (date_.hour < 1 || date_.hour > 12) fail();
      date_.hour = date_.hour % 12 + (half == "pm" ? 12 : 0);
      rest_.remove_prefix(half.size());
    }
  }

  void read_time(char separator) {
    const bool is_compact = count_digits() == 4 || count_digits() == 6;
    parts_ = 3;
    for (int32_t* part : {&date_.hour, &date_.minute, &date_.second}) {
      if (parts_ > 3 && !(is_compact ? count_digits() > 0 : take({&separator, 1}))) return;
      *part = number(2);
      ++parts_;
      while (!is_compact && *part == 0 && take("0")) continue;
      if (!is_compact && count_digits() > 0) fail();
    }
    if (!take(".,")) return;
    const size_t digits = std::min<size_t>(count_digits(), 9);
    date_.nanosecond = digits > 0 ? number(digits) : 0;
    for (size_t place = digits; place < 9; ++place) date_.nanosecond *= 10;
    while (take("0")) continue;
    ++parts_;
  }

  Instant read_zone() {
    const bool is_named = take_utc();
    if (rest_.empty()) return 0;
    const bool is_negative = take("-");
    const bool has_sign = is_negative || take("+");
    const int hours = number(count_digits() == 3 ? 1 : 2);
    const int minutes = take(":") || count_digits() > 0 ? number(2) : 0;
    if (hours > 23 || minutes > 59) fail();
    // Readers differ on an offset without a sign, and on the direction of UTC+1.
    const bool is_doubtful = take_utc() || is_named || !has_sign;
    if (is_doubtful && hours + minutes > 0) fail_ambiguous();
    return (is_negative ? -1 : 1) * (hours * 60 + minutes) * 60 * one_second;
  }

  bool take_utc() {
    rest_ = trim(rest_);
    for (const std::string_view name : {"(utc)", "utc", "ut", "gmt", "z"}) {
      if (!rest_.starts_with(name)) continue;
      rest_ = trim(rest_.substr(name.size()));
      return true;
    }
    return false;
  }

  bool take(std::string_view any_of) {
    const bool found = !rest_.empty() && any_of.find(rest_[0]) != std::string_view::npos;
    if (found) rest_.remove_prefix(1);
    return found;
  }

  size_t count_digits() const { return std::min(rest_.find_first_not_of("0123456789"), rest_.size()); }
  std::string_view word_ahead() const {
    return rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
  }

  int32_t number(size_t most_digits) {
    const size_t digits = std::min(count_digits(), most_digits);
    const auto value = parse_number<int32_t>(rest_.substr(0, digits));
    if (!value) fail();
    rest_.remove_prefix(digits);
    return *value;
  }

  [[noreturn]] void fail() const {
    throw Error(Kind::invalid_argument, quote(text_), R"( is not a date such as "2000-01-31 12:00:00")");
  }

  [[noreturn]] void fail_ambiguous() const {
    throw Error(Kind::invalid_argument, "the date ", quote(text_),
                R"( is ambiguous; write it year first, as in "2000-01-31" or "2000-01-31 12:00 +01:00")");
  }

  std::string_view text_;
  const std::string lower_;
  std::string_view rest_;  // of `lower_`
  Date date_;
  size_t parts_ = 0;  // how many of the date's parts the text has, counted from the year
};

}  // namespace

Period parse_date(std::string_view text, Calendar calendar) { return DateParser(text).parse(calendar); }

}  // namespace zarr::core
