// Replacing a part of a hierarchy: what goes, what stays, and whether the two still agree.
#pragma once

#include "copy/nodes.h"

namespace zarr::core {

// For a copy of some variables into the group at the target's path. Returns for each node whether the
// target's stays: a group above a variable, or a coordinate that other variables there use. Throws
// Kind::exists if the copy would contradict those.
std::vector<bool> find_kept_nodes(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
                                  const std::shared_ptr<Hierarchy>& target);

// For a copy among nodes that stay; `kept` tells for each of its own whether the target's does. Throws
// Kind::exists if an array that is copied would lie under other labels than in the source, or one that stays
// under other labels than now.
void require_same_labels(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
                         const std::vector<bool>& kept, const std::shared_ptr<Hierarchy>& target);

// The paths in the target of the nodes that such a copy replaces with all below them.
std::vector<std::string> replaced_paths(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
                                        const std::vector<bool>& kept);

// For one array that replaces another at `path`. Throws Kind::exists if its group would be left with two
// lengths for a dimension.
void require_lengths_of_group(Store& store, const std::string& path, const ArrayMetadata& array);

// Just before the nodes at `paths` are replaced. Throws Kind::exists if another process appends to one.
void withdraw_from_runs(const std::shared_ptr<Hierarchy>& target, std::span<const std::string> paths);

// A kept group may record the length of a dimension that only the replaced variables had.
void record_new_lengths(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
                        const std::vector<bool>& kept, const std::shared_ptr<Hierarchy>& target);

}  // namespace zarr::core
