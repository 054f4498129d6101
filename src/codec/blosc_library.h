// Encoding a whole blosc buffer with c-blosc, for the kinds that are not coded directly.
#pragma once

#include <string>

#include "base/threads/parallel.h"
#include "codec/output.h"

namespace zarr::core {

struct BloscSettings {
  std::string compressor;
  int level;
  int shuffle;  // as c-blosc numbers them
  size_t element_bytes;
  size_t block_bytes;  // 0 for automatic
};

// Idle threads help with a large buffer, and the bytes are the same.
void encode_with_blosc_library(const BloscSettings& settings, Bytes in, Output& out, Team& team);

}  // namespace zarr::core
