// What a coordinate measures, by its attributes or else its name.
#pragma once

#include "base/elements/data_type.h"
#include "base/json/json.h"

namespace zarr::core {

// In the order in which dimensions claim the horizontal axis of a picture.
enum class AxisRole : uint8_t { longitude, east, time, other, north, latitude, vertical };

AxisRole axis_role_by_name(std::string_view name);
AxisRole axis_role(std::string_view name, const DataType& type, const Json& attributes);

// Whether the units are degrees. Without units, a latitude or a longitude is taken to be in degrees.
bool is_in_degrees(AxisRole role, const Json& attributes);

// Empty if there is none, or if it is not text.
std::string attribute_text(const Json& attributes, std::string_view key);

}  // namespace zarr::core
