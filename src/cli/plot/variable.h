// The array to plot, with its dimensions and their coordinates.
#pragma once

#include "cli/command.h"
#include "cli/plot/chart.h"
#include "cli/plot/numbers.h"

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

// Throws an error of usage that names the store and the array.
[[noreturn]] void refuse(const Array& array, std::string_view cause);

}  // namespace zarrctl::plot
