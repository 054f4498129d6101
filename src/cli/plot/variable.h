// The array to plot, with its dimensions and their coordinates.
#pragma once

#include "cli/command.h"
#include "cli/plot/chart.h"
#include "cli/plot/numbers.h"
#include "copy/cuts.h"

namespace zarrctl::plot {

using SharedArray = std::shared_ptr<Array>;

struct Dimension {
  size_t axis = 0;
  std::string name;  // as xarray calls it: "dim_0" if it has none
  int64_t length = 1;
  Role role = Role::other;
  SharedArray coordinate;    // of numbers or text; may be null
  bool index_falls = false;  // without a coordinate, north lies at its start
  Range range = {0, 1};      // what is plotted of it
  // If the selected labels are no plain stretch of it, `range` counts among these positions.
  std::shared_ptr<const DimensionCut> picked = {};

  // The array's positions, and their labels, for a part of `range`.
  Query::AxisQuery positions_of(const Range& part) const;
  std::vector<double> labels_of(const Range& part) const;
  bool has_numbers() const { return coordinate && coordinate->layout()->metadata.type.is_numeric(); }
};

// Invariant: the array holds numbers, and has one dimension here for each of its axes, in order.
struct Variable {
  // Opens the array that the command names. Of a group it opens the most likely one, and names the others on
  // standard error.
  explicit Variable(const Arguments& arguments);

  Words dimension_names() const;
  // Refuses an unknown name, and gives those that there are.
  Dimension& dimension(const std::string& name);

  SharedArray array;
  std::vector<Dimension> dimensions;
  std::vector<Dimension> scalars;  // coordinates with one value, such as a height of 2 m
};

// Keeps the variable alive.
SharedArray array_of(const std::shared_ptr<core::Variable>& variable);

// Throws an error of usage that names the store and the array.
[[noreturn]] void refuse(const Array& array, std::string_view cause);

}  // namespace zarrctl::plot
