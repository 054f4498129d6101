// Finds the dimension along which netCDF files join, and their order along it.
#pragma once

#include <map>

#include "base/shape.h"

namespace zarr::core::netcdf {

struct FileOrder {
  std::string dimension;           // its path, or that of a scalar; may be empty for a single file
  std::vector<std::string> paths;  // in the order of time
  bool is_as_given = false;        // the dimension has no coordinate to order them by
  // By the path of each dimension that is joined, since groups may have times of their own: where each file
  // starts, and last the whole length. Empty for a single file.
  std::map<std::string, Shape> starts = {};
};

// The path of the dimension or the scalar that is evidently the file's time, or "".
std::string evident_time(const std::string& path);

// An empty `dimension` is guessed. Throws if the files overlap. One file is open at a time.
FileOrder order_files(const std::vector<std::string>& paths, const std::string& dimension);

// As in: a.nc and b.nc: tas has the units "K" and "degC".
inline std::string disagreement(const std::string& one, const std::string& other, const std::string& variable,
                                const std::string& conflict) {
  return concat(one, " and ", other, ": ", variable, " has ", conflict);
}

}  // namespace zarr::core::netcdf
