// A copy that appends its steps to an archive.
#pragma once

#include "copy/request.h"

namespace zarr::core {

// With `is_dry_run` it changes nothing, and returns what it would do.
std::string append_to_archive(const CopyRequest& request, size_t threads, bool is_dry_run);

}  // namespace zarr::core
