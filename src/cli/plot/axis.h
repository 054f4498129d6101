// Lays a dimension out along an axis, and puts its labels into words.
#pragma once

#include "cli/plot/reduce.h"

namespace zarrctl::plot {

Axis make_axis(const Variable& variable, const Binning& binning, bool is_vertical);

// "time = 2021-07-01 12:00", for the first position of the range.
std::string position_text(const Variable& variable, const Dimension& dimension);

// "Air temperature", from its attributes or else `name`.
std::string long_name(zarr_array* array, const std::string& name);

// "m s⁻¹" for "m s-1", and "°C" for "degC". Empty for none.
std::string units_text(zarr_array* array);

// "height (m)".
std::string with_units(const std::string& title, zarr_array* array);

}  // namespace zarrctl::plot
