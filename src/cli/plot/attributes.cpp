#include "cli/plot/attributes.h"

#include "base/key.h"
#include "cf/encoding.h"

namespace zarrctl::plot {
namespace {

bool is_ascii_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

bool is_ascii_digit(char letter) { return letter >= '0' && letter <= '9'; }

// An integer after a unit's name, perhaps behind "^" or "**", is its power.
std::string with_raised_powers(std::string_view rest) {
  const char* const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text;
  while (!rest.empty()) {
    size_t end = 0;
    while (end < rest.size() && is_ascii_letter(rest[end])) ++end;
    const std::string_view name = rest.substr(0, std::max<size_t>(end, 1));
    text += name;
    rest.remove_prefix(name.size());
    const size_t sign = rest.starts_with("**") ? 2 : rest.starts_with('^') ? 1 : 0;
    const size_t digit = sign + (rest.substr(sign).starts_with('-') ? 1 : 0);
    const bool follows_number =
        text.size() > name.size() && is_ascii_digit(text[text.size() - name.size() - 1]);
    // Neither the 2 of CO2 nor the 3 of 1e-3.
    if (end == 0 || digit >= rest.size() || !is_ascii_digit(rest[digit]) || follows_number ||
        (digit == 0 && name.back() < 'a' && name != "K"))
      continue;
    if (digit > sign) text += "⁻";
    for (rest.remove_prefix(digit); !rest.empty() && is_ascii_digit(rest[0]); rest.remove_prefix(1))
      text += raised[rest[0] - '0'];
  }
  return text;
}

}  // namespace

std::string text_attribute(Array& array, std::string_view key) {
  return attribute_text(*array.attributes(), key);
}

std::optional<TimeCode> time_code_of(Array& coordinate) {
  const auto layout = coordinate.layout();
  const DataType& type = layout->metadata.type;
  // A multiple such as datetime64[10s] has no CF units to name it by.
  if (type.code == Type::datetime && type.unit_scale != 1) return std::nullopt;
  return Encoding::of(layout->metadata, *coordinate.attributes(), {}).time;
}

Role role_of(Array& coordinate) {
  return axis_role(name_of(coordinate.path()), coordinate.layout()->metadata.type, *coordinate.attributes());
}

std::string long_name(Array& array, std::string_view name) {
  if (std::string given = text_attribute(array, "long_name"); !given.empty()) return given;
  std::string standard = text_attribute(array, "standard_name");
  std::replace(standard.begin(), standard.end(), '_', ' ');
  return standard.empty() ? std::string(name) : standard;
}

std::string units_text(Array& array) {
  if (const DataType type = array.layout()->metadata.type; type.is_time() && type.unit != "generic")
    return concat(type.unit_scale == 1 ? "" : concat(type.unit_scale), type.unit,
                  type.code == Type::datetime ? " since 1970" : "");
  std::string units = text_attribute(array, "units");
  for (const char* celsius :
       {"degC", "deg_C", "degree_C", "degrees_C", "degree_Celsius", "degrees_Celsius"}) {
    if (units == celsius) return "°C";
  }
  if (units == "1") return "";
  return units.find(" since ") != std::string::npos ? units : with_raised_powers(units);
}

std::string with_units(const std::string& title, Array& array) {
  const std::string units = units_text(array);
  return units.empty() || title.empty() ? title + units : title + " (" + units + ')';
}

}  // namespace zarrctl::plot
