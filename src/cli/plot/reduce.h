// Averages a plane or a line of any size into bins, in bounded memory.
#pragma once

#include "cli/plot/variable.h"

namespace zarrctl::plot {

// A dimension whose range is cut into bins of `size` neighbours; the last may have fewer.
struct Binning {
  const Dimension* dimension = nullptr;  // null stands for one position
  int64_t size = 1;

  Range range() const { return dimension != nullptr ? dimension->range : Range{0, 1}; }
  size_t count() const { return static_cast<size_t>((range().count - 1) / size + 1); }
};

// No range of the variable is empty.
Bins reduce(const Variable& variable, const Binning& x, const Binning& y);

}  // namespace zarrctl::plot
