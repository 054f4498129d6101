// Finds out which conditions a server honours, since some ignore them without a word.
#pragma once

#include "store/remote/service.h"

namespace zarr::core {

enum class Guards { unknown, nothing, puts, puts_and_erases };

// Sends conditions that cannot hold, for a temporary object in `folder`.
Guards try_guards(const Bucket& bucket, const std::string& folder);

}  // namespace zarr::core
