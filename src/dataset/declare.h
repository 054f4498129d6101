// Creating what a schema declares.
#pragma once

#include "dataset/plan.h"

namespace zarr::core {

// Checks all before it writes anything. If it is killed, doing it again with IfDeclared::keep
// finishes the job, and readers meanwhile see what was there before.
void declare(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path, const Schema& schema,
             IfDeclared if_declared);

}  // namespace zarr::core
