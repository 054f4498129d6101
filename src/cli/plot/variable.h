// The array to plot, with its dimensions and their coordinates.
#pragma once

#include "cli/plot/chart.h"
#include "cli/plot/numbers.h"

namespace zarrctl::plot {

struct Dimension {
  size_t axis = 0;
  std::string name;  // as xarray calls it: "dim_0" if it has none
  int64_t length = 1;
  Role role = Role::other;
  Array coordinate;  // of numbers or text; may be null
  std::string coordinate_path;
  bool index_falls = false;  // without a coordinate, north lies at its start
  Range range = {0, 1};
};

struct Variable {
  // The array at `node`, or the most likely one of the group there. The others are named on standard error.
  Variable(zarr_store* opened, std::string shown_url, const std::string& node);

  // Throws UsageError, with the names that there are.
  Dimension& dimension(const std::string& name);

  // For messages.
  std::string where(const std::string& node) const;

  zarr_store* store;
  std::string url;
  std::string path;
  Array array;
  std::vector<Dimension> dimensions;
  std::vector<Dimension> scalars;  // coordinates with one value, such as a height of 2 m
};

inline std::string group_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "" : path.substr(0, slash);
}

inline std::string name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

// If the coordinate holds dates that the library can read.
std::optional<TimeUnits> time_units(zarr_array* coordinate);

}  // namespace zarrctl::plot
