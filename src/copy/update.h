// A copy that sends only what differs from the nodes that are there.
#pragma once

#include "copy/request.h"

namespace zarr::core {

// With `is_dry_run` it changes nothing, and returns what it would do.
std::string update_target(const CopyRequest& request, size_t threads, bool is_dry_run);

}  // namespace zarr::core
