#include "cli/plot/attributes.h"

#include "base/key.h"
#include "tree/attributes.h"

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
  const auto attributes = array.attributes();
  const Json& value = only_item(attributes->get(key));
  return value.is_string() ? value.string() : "";
}

std::optional<TimeCode> time_code_of(Array& coordinate) {
  const DataType type = coordinate.layout()->metadata.type;
  // A multiple such as datetime64[10s] has no CF units to name it by.
  if (type.code == Type::datetime && type.unit_scale != 1) return std::nullopt;
  return unless_refused([&] {
    if (type.code == Type::datetime) return TimeCode::of(type, {});
    return TimeCode(text_attribute(coordinate, "units"), text_attribute(coordinate, "calendar"));
  });
}

Role role_by_name(std::string_view name) {
  const std::pair<Role, const char*> known[] = {
      {Role::latitude, " lat lats latitude nlat xlat nav_lat "},
      {Role::longitude, " lon lons long longitude nlon xlong nav_lon "},
      {Role::north, " y rlat south_north northing grid_latitude projection_y_coordinate "},
      {Role::east, " x rlon west_east easting grid_longitude projection_x_coordinate "},
      {Role::time, " t time valid_time "},
      {Role::vertical, " z lev level plev depth height altitude air_pressure bottom_top "}};
  for (const auto& [role, names] : known) {
    if (std::string_view(names).find(' ' + lower_case(name) + ' ') != std::string_view::npos) return role;
  }
  return Role::other;
}

Role role_of(Array& coordinate) {
  const std::string units = lower_case(text_attribute(coordinate, "units"));
  if (units.starts_with("degree") && (units.ends_with("north") || units.ends_with('n')))
    return Role::latitude;
  if (units.starts_with("degree") &&
      (units.ends_with("east") || units.ends_with("_e") || units.ends_with("se")))
    return Role::longitude;
  if (time_code_of(coordinate)) return Role::time;
  if (!text_attribute(coordinate, "positive").empty()) return Role::vertical;
  for (const std::string& name :
       {text_attribute(coordinate, "standard_name"), text_attribute(coordinate, "long_name"),
        std::string(name_of(coordinate.path())), text_attribute(coordinate, "axis")}) {
    if (const Role role = role_by_name(name); role != Role::other) return role;
  }
  return Role::other;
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
