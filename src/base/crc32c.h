// CRC-32C (Castagnoli), which no required dependency exports.
#pragma once

#include "base/bytes.h"

namespace zarr::core {

// With the processor's own instruction, where it has one.
uint32_t crc32c(Bytes bytes);
uint32_t crc32c_portable(Bytes bytes);

}  // namespace zarr::core
