// Finds, from metadata alone, what would keep xarray from opening a hierarchy or reading it rightly.
#pragma once

#include "inspect/metadata_diff.h"

namespace zarr::core {

// By their paths. A node whose metadata files cannot be read is left out.
using DescribedNodes = std::map<std::string, DescribedNode>;

// Calls note(a node's path, the cause). An array counts only if its group is among the nodes.
void check_for_xarray(const DescribedNodes& nodes,
                      FunctionRef<void(const std::string&, const std::string&)> note);

}  // namespace zarr::core
