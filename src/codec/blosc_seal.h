// Checksums for a blosc buffer, in a gap between its table and its blocks. Other readers go by the table, and
// never see them.
//
// The seal is a mark, the CRC-32C of each block as it is stored, and the CRC-32C of all before that. So it
// covers every bit, and a partial read sums only the blocks that it fetches.
#pragma once

#include <vector>

#include "codec/blosc_frame.h"

namespace zarr::core {

constexpr size_t blosc_mark_bytes = 4;

// Where the first block of a sealed buffer starts.
inline size_t blosc_seal_end(const BloscHeader& header) {
  return header.table_end() + blosc_mark_bytes + 4 * header.blocks() + 4;
}

// Writes the header and the seal, and returns the buffer's size, which may be one more than the header's.
// The table must be written, and the blocks lie in order from blosc_seal_end() on.
size_t seal_blosc_buffer(BloscHeader header, Byte* buffer);

// Returns the checksums of the blocks, or nothing if the buffer has no seal. `start` reaches past the mark's
// place, and at least to the block that lies first.
std::vector<uint32_t> read_blosc_seal(const BloscHeader& header, Bytes start, size_t first_block);

void check_blosc_block(size_t block, Bytes stored, uint32_t checksum);

}  // namespace zarr::core
