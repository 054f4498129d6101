// Consolidating a hierarchy that may hold datasets.
#pragma once

#include "tree/hierarchy.h"

namespace zarr::core {

// Shows the datasets' committed steps only, even after a kill in the middle of a commit.
void consolidate_committed(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& group);

}  // namespace zarr::core
