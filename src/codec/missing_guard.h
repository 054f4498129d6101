// Keeps a lossy filter from turning a missing value into data.
#pragma once

#include "codec/codec.h"

namespace zarr::core {

// Returns `filter` itself if it gives each missing value back. Otherwise such a value is left as it is, where
// decoding changes nothing, or else refused.
std::unique_ptr<Filter> guard_missing_values(std::unique_ptr<Filter> filter, const ChunkInfo& chunk);

}  // namespace zarr::core
