// Finds attributes such as "bounds" that name a variable which is not there.
#pragma once

#include "inspect/survey.h"

namespace zarr::core {

// `survey` has the nodes from `root` on.
void check_references(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& root,
                      const Survey& survey, Findings& findings);

}  // namespace zarr::core
