// Which chunks of an interrupted copy can be kept.
//
// Nothing was synced, so after a machine's crash a file in a folder may be empty, cut short, or have blocks
// of zeros. A chunk that may be so counts as damaged, since making it again does no harm.
#pragma once

#include "copy/pass.h"

namespace zarr::core {

// Those of the `wanted` chunks that are stored and intact. The other stored ones are added to `damaged`.
ChunkSet find_intact(const PassSide& side, const ChunkSet& wanted, size_t threads, ChunkSet& damaged);

// The same for chunks that hold the stored bytes of `source`. It needs no codec.
ChunkSet find_intact_copies(const PassSide& side, const ChunkSet& wanted, const PassSide& source,
                            size_t threads, ChunkSet& damaged);

}  // namespace zarr::core
