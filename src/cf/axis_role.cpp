#include "cf/axis_role.h"

#include "cf/time_code.h"
#include "tree/attributes.h"

namespace zarr::core {
namespace {

// The "north" of "degrees_north", or the "n" of "degreeN".
std::string direction_in(const std::string& units) {
  if (!units.starts_with("degree")) return "";
  const size_t start = units.find_first_not_of("s_ ", 6);
  return start == std::string::npos ? "" : units.substr(start);
}

}  // namespace

AxisRole axis_role_by_name(std::string_view name) {
  const std::pair<AxisRole, const char*> known[] = {
      {AxisRole::latitude, " lat lats latitude nlat xlat nav_lat "},
      {AxisRole::longitude, " lon lons long longitude nlon xlong nav_lon "},
      {AxisRole::north, " y rlat south_north northing grid_latitude projection_y_coordinate "},
      {AxisRole::east, " x rlon west_east easting grid_longitude projection_x_coordinate "},
      {AxisRole::time, " t time valid_time "},
      {AxisRole::vertical, " z lev level plev depth height altitude air_pressure bottom_top "}};
  for (const auto& [role, names] : known) {
    if (std::string_view(names).find(' ' + lower_case(name) + ' ') != std::string_view::npos) return role;
  }
  return AxisRole::other;
}

AxisRole axis_role(std::string_view name, const DataType& type, const Json& attributes) {
  const std::string direction = direction_in(lower_case(trim(attribute_text(attributes, "units"))));
  if (direction == "north" || direction == "n") return AxisRole::latitude;
  if (direction == "east" || direction == "e") return AxisRole::longitude;
  if (TimeCode::describes(type, attributes)) return AxisRole::time;
  if (!attribute_text(attributes, "positive").empty()) return AxisRole::vertical;
  for (const std::string& word :
       {attribute_text(attributes, "standard_name"), attribute_text(attributes, "long_name"),
        std::string(name), attribute_text(attributes, "axis")}) {
    if (const AxisRole role = axis_role_by_name(word); role != AxisRole::other) return role;
  }
  return AxisRole::other;
}

bool is_in_degrees(AxisRole role, const Json& attributes) {
  const std::string units = lower_case(trim(attribute_text(attributes, "units")));
  if (units.empty()) return role == AxisRole::latitude || role == AxisRole::longitude;
  return units.starts_with("deg") || units.starts_with("°");
}

std::string attribute_text(const Json& attributes, std::string_view key) {
  const Json& value = only_item(attributes.get(key));
  return value.is_string() ? value.string() : "";
}

}  // namespace zarr::core
