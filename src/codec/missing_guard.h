// Keeps a lossy filter from turning a missing value into data, or data into a missing value.
#pragma once

#include "codec/codec.h"

namespace zarr::core {

// A value that would change sides is left as it is, where decoding changes nothing, or else refused.
std::unique_ptr<Filter> guard_missing_values(std::unique_ptr<Filter> filter, const ChunkInfo& chunk);

}  // namespace zarr::core
