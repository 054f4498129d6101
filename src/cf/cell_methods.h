// The statistics over time, and how CF's attribute "cell_methods" tells them.
#pragma once

#include "base/json/json.h"

namespace zarr::core {

enum class CellMethod { point, mean, minimum, maximum, sum, standard_deviation };

// Throws Kind::invalid_argument.
CellMethod parse_cell_method(std::string_view name);
std::string_view cell_method_name(CellMethod method);

// Whether the result lies within the range of the values, and so suits their packing.
inline bool keeps_range(CellMethod method) {
  return method != CellMethod::sum && method != CellMethod::standard_deviation;
}

// Notes that `method` is applied along `dimension`, after what the attribute tells already. `is_over_days` if
// each of the values stands for one day.
void add_cell_method(Json& attributes, std::string_view dimension, CellMethod method, bool is_over_days);

}  // namespace zarr::core
