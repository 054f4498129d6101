// Keeps edits away from a dataset that a model appends to.
#pragma once

#include <set>

#include "tree/hierarchy.h"

namespace zarr::core {

// Throws Kind::exists if another process appends to one of the nodes at `paths`, or to a dataset around one.
// Outside a folder a killed run looks the same, and the option sole_writer says that there is none.
void require_no_run(const std::shared_ptr<Hierarchy>& hierarchy, const std::set<std::string>& paths);

// Before the node at `path` goes: the log of steps must not take a later array there for the old one.
void forget_logged_steps(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path);

}  // namespace zarr::core
