// The statistics over time, and how CF's attribute "cell_methods" tells them.
#pragma once

#include <cmath>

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

// Whether a result could happen to equal a missing value of its samples, as a sum may be 0 or -999.
inline bool may_compute(CellMethod method, double missing_value) {
  const bool picks_a_sample = keeps_range(method) && method != CellMethod::mean;
  return !picks_a_sample && std::isless(std::abs(missing_value), 1e15);
}

// Whether the attribute says that the values are instantaneous.
bool holds_points(const Json& attributes, std::string_view dimension);

// Notes that `method` is applied along `dimension`, after what the attribute tells already. `is_over_days` if
// each of the values stands for one day.
void add_cell_method(Json& attributes, std::string_view dimension, CellMethod method, bool is_over_days);

}  // namespace zarr::core
