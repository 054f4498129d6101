// The stored numbers that CF's readers take for data.
#pragma once

#include <limits>

namespace zarr::core {

struct ValidRange {
  bool operator==(const ValidRange&) const = default;
  bool excludes(double value) const { return value < lowest || value > highest; }

  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
};

}  // namespace zarr::core
