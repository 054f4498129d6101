// The names that netCDF allows, and those of them that a store cannot hold.
#pragma once

#include <string>

namespace zarr::core::dropin::api {

// A name to look for, in Unicode's composed form. One that is not UTF-8 stays as it is, and matches nothing.
std::string composed(const char* name);
// As netCDF-4 looks for one: it also refuses a name that is too long or not UTF-8.
std::string checked_composed(const char* name);

// A name to define, in that form.
std::string new_name(const char* name);

// Both throw Limitation. `place` is the file, for the message.
void require_storable_node_name(const std::string& name, const std::string& place);
void require_storable_dimension_name(const std::string& name, const std::string& place);

// Callers have room for NC_MAX_NAME bytes, so a longer name from a store is cut.
void give_name(char* out, std::string_view name);

}  // namespace zarr::core::dropin::api
