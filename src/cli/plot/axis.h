// Lays a dimension out along an axis, and puts its labels into words.
#pragma once

#include "cli/plot/reduce.h"

namespace zarrctl::plot {

Axis make_axis(const Binning& binning, bool is_vertical);

// "time = 2021-07-01 12:00", for the first position of the range.
std::string position_text(const Dimension& dimension);

}  // namespace zarrctl::plot
