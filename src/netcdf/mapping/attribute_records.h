// A node's attributes as Zarr shows them, and the records in its group that make them netCDF's again.
#pragma once

#include "metadata/array_metadata.h"
#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// The entries of a group's records, by the name of the record.
using Records = std::map<std::string_view, Json::Object>;

// xarray stores booleans as bytes, with the attribute dtype = "bool".
bool holds_booleans(const Variable& variable);

// xarray cannot open strings with a _FillValue in format 3, but masks them by missing_value.
bool moves_string_fill(const Variable& variable);

// Those that Zarr has as they are, which a _FillValue of a variable never is.
Json plain_attributes(const Node& group);
Json plain_attributes(const Variable& variable);

void record_attributes(const Node& group, Records& records);
void record_attributes(const Variable& variable, Records& records);

// Both leave out what other tools keep for themselves.
void map_group_attributes(const Json& attributes, Node& group);
// `records` are the attributes of the variable's group. The caller sets its type first, and the _FillValue
// that the array has.
void map_variable_attributes(const Json& attributes, const Json& records, Variable& variable);
// Then these undo what the store did to missing_value, and to _FillValue. The second is not for an export,
// since a file could then mask more than the store.
void restore_missing_value(const ArrayMetadata& array, const Json& records, Variable& variable);
void restore_fill_attribute(const Json& records, Variable& variable);

}  // namespace zarr::core::netcdf
