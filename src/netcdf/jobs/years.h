// Where the years of a copy lie along its time.
#pragma once

#include "copy/nodes.h"

namespace zarr::core::netcdf {

// By year, and then by dimension: positions in the source. Each year has all dimensions of time, though some
// may be empty in it.
using Years = std::map<int32_t, std::map<std::string, Stretch>>;

// By the calendar of each time coordinate among the nodes. Empty if there is none. Throws unless each year is
// one stretch, and each array has at most one time.
Years find_years(const std::vector<CopiedNode>& nodes);

// Whether an array holds the labels of the dimension whose name it has.
bool is_index_coordinate(const CopiedNode& node);

}  // namespace zarr::core::netcdf
