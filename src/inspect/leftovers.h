// The temporary files of killed writers.
#pragma once

#include "inspect/survey.h"

namespace zarr::core {

// Reports the ones at or below `root` and, with `clean`, removes the ones that no running writer can miss.
void check_leftovers(Store& store, const std::string& root, const Survey& survey, bool clean,
                     Findings& findings);

}  // namespace zarr::core
