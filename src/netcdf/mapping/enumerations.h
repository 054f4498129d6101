// Enumerations, of which Zarr has only the integers, in the records of groups.
#pragma once

#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// `variables` are those of the group, in their order.
void record_enumerations(const Header& header, size_t group, std::span<const Variable* const> variables,
                         Json& attributes);

// Adds the group's enumerations to the header, and gives them to its variables and attributes. The groups
// before it must have had their turn. `taken` are the names of its members.
void restore_enumerations(Header& header, size_t group, std::span<Variable> variables, const Json& attributes,
                          std::set<std::string> taken);

}  // namespace zarr::core::netcdf
