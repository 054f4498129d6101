// The attributes in which a group records what Zarr cannot say. xarray hides names that start with "_nc_".
#pragma once

#include <algorithm>
#include <string_view>

namespace zarr::core {

// A dataset's dimensions. Of a netCDF group it has the unused ones and the first unlimited one.
constexpr std::string_view dimensions_attribute = "_nc_dimensions";
// The names of the group's other unlimited dimensions.
constexpr std::string_view unlimited_record = "_nc_unlimited";

// The coordinates that a dataset chose, and the attributes that its run has changed.
constexpr std::string_view default_coordinates_attribute = "_nc_default_coordinates";
constexpr std::string_view overwritten_attribute = "_nc_overwritten";

// {"tas/scale_factor": "float32", "/version": "int16"}, where an export to netCDF would choose another type.
constexpr std::string_view attribute_types_record = "_nc_attribute_types";
// The type there of an attribute that the netCDF file lacked, and that only format 2 needs.
constexpr std::string_view added_attribute_type = "none";
// {"cloud": {"name": "cloud_t", "labels": ["clear", "stratus"], "values": [0, 1]}}.
constexpr std::string_view enumerations_record = "_nc_enumerations";
// {"count": true}, for the variables without a _FillValue in which netCDF4 masks netCDF's default one.
constexpr std::string_view default_fills_record = "_nc_default_fills";
// {"tas": 2}, for the attribute least_significant_digit of netCDF variables.
constexpr std::string_view digits_record = "_nc_least_significant_digits";

// On the root, as text: {"from": …, "to": …, "plan": …, "is_moved": …}.
constexpr std::string_view unfinished_move_attribute = "_nc_unfinished_move";

inline bool is_group_record(std::string_view attribute) {
  constexpr std::string_view records[] = {
      dimensions_attribute,  unlimited_record,       default_coordinates_attribute,
      overwritten_attribute, attribute_types_record, enumerations_record,
      default_fills_record,  digits_record,          unfinished_move_attribute};
  return std::find(std::begin(records), std::end(records), attribute) != std::end(records);
}

}  // namespace zarr::core
