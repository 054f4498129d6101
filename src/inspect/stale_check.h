// Compares consolidated metadata with the nodes' own metadata files.
#pragma once

#include "inspect/survey.h"

namespace zarr::core {

// Every copy that covers a node at or below `root`. One that would give readers wrong values is an error, and
// one that only lags behind is a warning.
void check_consolidated(Hierarchy& hierarchy, const std::string& root, const Survey& survey,
                        Findings& findings);

}  // namespace zarr::core
