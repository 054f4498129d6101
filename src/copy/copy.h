// Copying an array or a hierarchy between any two stores.
#pragma once

#include "copy/request.h"

namespace zarr::core {

// Checks all that run_copy() would, and changes nothing.
std::string describe_copy(const CopyRequest& request);

// The smallest max_memory with which the copy could run, whatever the request's own. Changes nothing.
size_t least_copy_memory(CopyRequest request);

void run_copy(const CopyRequest& request);

}  // namespace zarr::core
