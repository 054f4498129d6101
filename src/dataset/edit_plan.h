// What must change in the other nodes when one is moved or deleted. Nothing here touches a store.
#pragma once

#include "dataset/relations.h"

namespace zarr::core {

// These give, by the path that each node has afterwards, {"set": {…}, "erase": […], "dimensions": […]}.
// They throw Kind::exists for an edit that would mislabel values.
Json plan_move(const RelatedNodes& nodes, const std::string& from, const std::string& to);
Json plan_deletion(const RelatedNodes& nodes, const std::string& path);

}  // namespace zarr::core
