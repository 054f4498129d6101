// Which part of a variable is plotted, and along which axes.
#pragma once

#include "cli/plot/variable.h"

namespace zarrctl::plot {

// Sets the dimensions' ranges from --slice, --index and --select.
void select_ranges(Variable& variable, const Arguments& arguments);

// The horizontal one and perhaps the vertical one, from --axes or by their roles; none for a single value.
// The other dimensions are cut to their first position.
std::vector<const Dimension*> choose_axes(Variable& variable, const Arguments& arguments);

// The whole of `text` as a finite number.
std::optional<double> parse_real(std::string_view text);

}  // namespace zarrctl::plot
