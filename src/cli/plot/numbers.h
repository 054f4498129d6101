// Reads an array's values as xarray gives them: unpacked, and NaN where missing.
#pragma once

#include "cli/slice.h"
#include "tree/array.h"

namespace zarrctl::plot {

// In C order. Complex numbers give their magnitude.
std::vector<double> read_values(Array& array, const std::vector<Query::AxisQuery>& axes);

// What absent chunks hold.
double fill_value(Array& array);

// For a coordinate with one axis, or with none.
std::vector<double> read_labels(Array& coordinate, const Query::AxisQuery& positions);

}  // namespace zarrctl::plot
