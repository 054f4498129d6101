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
// {"cloud": {"name": "cloud_t", "labels": ["clear", "stratus"], "values": [0, 1]}}, also for attributes.
// An entry has the path of the "group" that defines it, if that is another.
constexpr std::string_view enumerations_record = "_nc_enumerations";
// {"count": true}, for the variables without a _FillValue in which netCDF4 masks netCDF's default one.
constexpr std::string_view default_fills_record = "_nc_default_fills";
// {"tas": 2}, for the attribute least_significant_digit of netCDF variables.
constexpr std::string_view digits_record = "_nc_least_significant_digits";
// {"flag/_FillValue": "x"}, for the netCDF attributes that Zarr cannot have under their names.
constexpr std::string_view hidden_attributes_record = "_nc_hidden_attributes";

// On the root: "classic", for a netCDF format other than netCDF-4.
constexpr std::string_view format_record = "_nc_format";
// {"time": 0, "tas": 1}: the order of the variables, and that of the groups, unless it is that of their
// names.
constexpr std::string_view order_record = "_nc_order";
// {"time": 0}, for all the group's own dimensions, unless the arrays tell that.
constexpr std::string_view dimension_ids_record = "_nc_dimension_ids";
// {"tas": [1, 0]}: how many groups above each dimension lies, where a nearer name hides one.
constexpr std::string_view outer_dimensions_record = "_nc_outer_dimensions";
// A list of the group's enumerations, each with its "type", unless its variables tell them and their order.
constexpr std::string_view types_record = "_nc_types";
// {"tas": {"chunks": [1, 90], "filters": [[2], [1, 4]], "endian": "big", "fill": false}}, as netCDF-4
// declared them. Without chunks it was contiguous, or "compact".
constexpr std::string_view storage_record = "_nc_storage";
// {"tas/_FillValue": 2}, for the attributes that Zarr has elsewhere. false is for a missing_value that the
// variable lacks, though format 2 adds it.
constexpr std::string_view attribute_places_record = "_nc_attribute_places";
// {"/title": {"bytes": "aGkA"}, "tas/missing_value": {"value": 1e20}}, where Zarr spells a value otherwise.
constexpr std::string_view exact_attributes_record = "_nc_exact_attributes";

// On the root, as text: {"from": …, "to": …, "plan": …, "is_moved": …}.
constexpr std::string_view unfinished_move_attribute = "_nc_unfinished_move";

// Whether it tells only in what order and encoding a netCDF file had things.
inline bool is_layout_record(std::string_view attribute) {
  constexpr std::string_view records[] = {
      format_record, order_record,   dimension_ids_record,    outer_dimensions_record,
      types_record,  storage_record, attribute_places_record, exact_attributes_record};
  return std::find(std::begin(records), std::end(records), attribute) != std::end(records);
}

inline bool is_group_record(std::string_view attribute) {
  constexpr std::string_view records[] = {dimensions_attribute,          unlimited_record,
                                          default_coordinates_attribute, overwritten_attribute,
                                          attribute_types_record,        enumerations_record,
                                          default_fills_record,          digits_record,
                                          unfinished_move_attribute,     hidden_attributes_record};
  return is_layout_record(attribute) ||
         std::find(std::begin(records), std::end(records), attribute) != std::end(records);
}

}  // namespace zarr::core
