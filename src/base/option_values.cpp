#include "base/option_values.h"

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
  const size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
  const auto number = parse_number<uint64_t>(value.substr(0, digits));
  const std::string unit = lower_case(trim(value.substr(digits)));
  int shift = 0;
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    const bool matches = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
    if (matches && number && *number <= uint64_t{1} << (62 - shift)) return *number << shift;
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

}  // namespace zarr::core
