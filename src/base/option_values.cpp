#include "base/option_values.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace zarr::core {

void refuse_value(std::string_view value, std::string_view expected) {
  const bool runs_on = value.find('=') != std::string_view::npos;
  throw Error(Kind::invalid_argument, "expected ", expected, " but found ", quote_if_harmless(value),
              runs_on ? concat("; ", one_by_one) : "");
}

bool parse_flag(std::string_view value) {
  const std::string word = lower_case(value);
  if (word == "true" || word == "1" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "0" || word == "no" || word == "off") return false;
  refuse_value(value, "true or false");
}

size_t parse_size(std::string_view value) {
  const std::string_view number = value.substr(0, value.find_first_not_of("0123456789."));
  const std::string unit = lower_case(trim(value.substr(number.size())));
  const size_t point = std::min(number.find('.'), number.size());
  const bool has_fraction = point < number.size();
  const auto whole = point == 0 && has_fraction ? 0 : parse_number<uint64_t>(number.substr(0, point));
  const auto fraction = has_fraction ? parse_number<double>(number.substr(point)) : 0.0;
  int shift = 0;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib" ||
                         (shift > 0 && unit == prefix + "i");
    // "1.500" may be meant as 1500.
    if (matches && whole && fraction && (shift > 0 || !has_fraction) && *whole <= uint64_t{1} << (62 - shift))
      return (*whole << shift) + static_cast<uint64_t>(std::ceil(std::ldexp(*fraction, shift)));
    shift += 10;
  }
  refuse_value(value, "a size such as 65536 or 256M");
}

size_t parse_count(std::string_view value, size_t least, size_t most) {
  const auto count = parse_number<size_t>(value);
  if (!count || *count < least || *count > most)
    refuse_value(value, concat("a number from ", least, " to ", most));
  return *count;
}

int parse_format(std::string_view value) {
  const bool has_prefix = value.starts_with('v') || value.starts_with('V');
  return static_cast<int>(parse_count(value.substr(has_prefix ? 1 : 0), 2, 3));
}

std::string_view without_quotes(std::string_view word) {
  const bool is_quoted = word.size() >= 2 && word[0] == word.back() && (word[0] == '"' || word[0] == '\'');
  return is_quoted ? word.substr(1, word.size() - 2) : word;
}

std::vector<std::string> parse_list(std::string_view value) {
  value = trim(value);
  for (const std::string_view pair : {"()", "[]", "{}"}) {
    // The brackets of "(a),(b)" belong to the items.
    if (!value.starts_with(pair[0]) || value.find(pair[1]) != value.size() - 1) continue;
    value = trim(value.substr(1, value.size() - 2));
    if (value.ends_with(',')) value.remove_suffix(1);
    break;
  }
  std::vector<std::string> items;
  for (const std::string_view item : split(value, ',')) items.emplace_back(without_quotes(trim(item)));
  return items;
}

std::string plain_key(std::string_view key) {
  std::string plain = lower_case(key);
  std::replace(plain.begin(), plain.end(), '-', '_');
  return plain;
}

}  // namespace zarr::core
