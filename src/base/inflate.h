// What zlib offers for whole buffers, through libdeflate where the build has it, which is several times
// faster.
#pragma once

#include "base/bytes.h"

namespace zarr::core {

// Whether `in` is a sound deflate stream, without framing, that fills `out` exactly.
bool inflate_exactly(Bytes in, MutableBytes out);

// `before` is the sum of the bytes that came before.
uint32_t extend_crc32(uint32_t before, Bytes bytes);
uint32_t sum_adler32(Bytes bytes);

}  // namespace zarr::core
