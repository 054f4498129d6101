// Huffman codes of a limited length, in deflate's canonical form.
#pragma once

#include <cstdint>
#include <span>

namespace zarr::core::deflating {

struct Code {
  uint32_t bits = 0;  // the first to be sent is the lowest
  uint32_t length = 0;
};

// For 2 to 286 symbols, whose counts add up to less than 2^23. The code is always complete, as some decoders
// demand, so symbols that never occur may get one too.
void make_huffman_codes(std::span<const uint32_t> counts, unsigned longest, std::span<Code> codes);

}  // namespace zarr::core::deflating
