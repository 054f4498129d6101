// Reading, writing and refreshing consolidated metadata in a store.
#pragma once

#include <map>

#include "node/catalog.h"

namespace zarr::core {

// The nodes that were changed, each with whether all below it may have changed too.
using ChangedNodes = std::map<std::string, bool>;

// The root's consolidated documents, its own included. Null if it has none.
std::shared_ptr<const Documents> read_consolidated(Store& store);

// Writes the consolidated metadata of a group from all its nodes.
void consolidate(Store& store, const std::string& group);

// Updates the changed nodes' entries in every copy at or above them. Other entries stay as they are,
// so the cost follows the changes, and another writer's unfinished work is not shown early.
void refresh_consolidated(Store& store, const ChangedNodes& changed);

}  // namespace zarr::core
