// Copying an array or a hierarchy between any two stores.
#pragma once

#include "copy/request.h"

namespace zarr::core {

// Checks all that run_copy() would, and changes nothing.
std::string describe_copy(const CopyRequest& request);

void run_copy(const CopyRequest& request);

}  // namespace zarr::core
