// Creating what a schema declares.
#pragma once

#include "dataset/plan.h"

namespace zarr::core {

// Checks all before it writes anything. If it is killed, doing it again with IfDeclared::keep
// finishes the job, and readers meanwhile see what was there before. Returns the datasets whose appenders it
// has told of new variables.
std::set<std::string> declare(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                              const Schema& schema, IfDeclared if_declared);

// The part of that which creates the variables.
void write_members(Hierarchy& hierarchy, const Plan& plan);

}  // namespace zarr::core
