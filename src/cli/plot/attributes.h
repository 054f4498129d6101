// How a plot words what an array's attributes say.
#pragma once

#include "cli/plot/chart.h"
#include "tree/array.h"

namespace zarrctl::plot {

// Empty if there is none, or if it is not text.
std::string text_attribute(Array& array, std::string_view key);

// Empty unless the coordinate holds dates that can be read.
std::optional<TimeCode> time_code_of(Array& coordinate);

Role role_of(Array& coordinate);

// "Air temperature", from its attributes or else `name`.
std::string long_name(Array& array, std::string_view name);

// "m s⁻¹" for "m s-1", and "°C" for "degC". Empty for none.
std::string units_text(Array& array);

// "height (m)".
std::string with_units(const std::string& title, Array& array);

}  // namespace zarrctl::plot
