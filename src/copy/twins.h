// Finds the coordinates and attributes that a copy's target has already, in the groups above the copy.
#pragma once

#include "dataset/relations.h"

namespace zarr::core {

// Whether a group at `target` would see, by the same name, an array above it with the same dimensions,
// meaning and values as `array`, which lies at `source`. A large array is not compared, and has no twin.
bool has_twin_above(const NodeInHierarchy& target, const NodeInHierarchy& source, const RelatedNode& array);

// Those of the groups above `target`, where the nearer group wins.
Json attributes_above(const NodeInHierarchy& target);

}  // namespace zarr::core
