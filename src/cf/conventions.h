// What xarray needs of a variable's attributes.
#pragma once

#include "metadata/array_metadata.h"

namespace zarr::core {

// Puts the attributes that differ from `before` into the form that xarray reads rightly. Throws
// Kind::invalid_argument for those that would fail it, or mask the wrong values. `bounded` are the attributes
// of the coordinate whose bounds the variable holds, or null.
void conform_attributes(Json& attributes, const Json& before, const DataType& type, const Json& bounded);

// The names in the attribute "coordinates" of a variable or group.
std::vector<std::string> listed_coordinates(const Json& attributes);
// A coordinate that the attributes `one` list and `other` do not name, or "". Those of the
// `dimensions` need no listing.
std::string listed_only_by(const Json& one, const Json& other, std::span<const std::string> dimensions);
// Lists these too, and leaves the attribute as one string.
void list_coordinates(Json& attributes, std::span<const std::string> names);

// The variable that holds the bounds of this one, also those of a climatology, or "".
std::string bounds_name(const Json& attributes);

}  // namespace zarr::core
