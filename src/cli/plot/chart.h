// What a plot shows, whatever it is drawn on.
#pragma once

#include <cmath>
#include <limits>
#include <optional>

#include "cf/axis_role.h"
#include "cf/time_code.h"
#include "cli/wording.h"

namespace zarrctl::plot {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double missing = std::numeric_limits<double>::quiet_NaN();

using Role = AxisRole;

// A stretch of numbers, and how they are written.
struct Scale {
  double low = 0;
  double high = 1;
  bool is_reversed = false;
  bool is_whole = false;         // no ticks between integers
  std::string hemispheres = {};  // "SN" or "WE" for degrees
  std::optional<TimeCode> time = {};
  Words names = {};  // of 0, 1, 2, ...

  // 0 at the left or bottom, and 1 at the other end. Halves keep the widest span of reals finite.
  double share(double value) const {
    const double half = std::isinf(high - low) ? 0.5 : 1;
    const double part = (value * half - low * half) / (high * half - low * half);
    return is_reversed ? 1 - part : part;
  }
};

// Where a bin lies on its axis. A bin is one position of the array, or several neighbours.
struct Cell {
  double low;
  double centre;
  double high;
  size_t bin;
};

struct Axis {
  std::string title;
  Role role = Role::other;
  Scale scale;
  std::vector<Cell> cells;  // rising; a gap in the coordinate is a gap between two
};

// The lowest and highest finite values.
struct Extent {
  double low = infinity;
  double high = -infinity;

  bool is_empty() const { return low > high; }
  void add(double value) {
    if (!std::isfinite(value)) return;
    if (value < low) low = value;
    if (value > high) high = value;
  }
};

struct Bins {
  std::vector<double> means;   // row by row; NaN where all values are missing
  std::vector<Extent> ranges;  // only for a line
  Extent extent;
};

struct Chart {
  std::string title;
  std::string subtitle;
  std::string value_title;
  Axis x;
  std::optional<Axis> y;  // none for a line
  Bins bins;
  Scale values;
  bool diverges = false;
};

}  // namespace zarrctl::plot
