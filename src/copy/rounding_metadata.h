// The metadata of the variables that a copy rounds.
#pragma once

#include "copy/nodes.h"

namespace zarr::core {

// Describes the rounding that `request` asks for in the nodes' attributes, and adds the containers that those
// name. `request` has its format settled.
void add_rounding_metadata(const CopyRequest& request, std::vector<CopiedNode>& nodes);

}  // namespace zarr::core
