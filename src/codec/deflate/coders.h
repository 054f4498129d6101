// The ways to turn a stripe into deflate blocks. Each starts and ends at a whole byte and refers to nothing
// before its stripe, so their results can follow each other in one stream.
#pragma once

#include "codec/deflate/blocks.h"

namespace zarr::core::deflating {

struct Stripe {
  Bytes bytes;
  bool is_last;  // of its stream
};

// Each returns the size that it wrote. `to` holds blocks_bound() bytes.
using Coder = size_t (*)(Stripe stripe, Byte* to);

size_t code_stored(Stripe stripe, Byte* to);

// For rich bytes that repeat. zlib gains up to a tenth there from repeats of three bytes, which ISA-L and
// libdeflate pass over, and ISA-L stops looking for any in what seems to be noise.
size_t code_short_repeats(Stripe stripe, Byte* to);

// ISA-L, or null if the build lacks it.
extern const Coder isal_coder;

// libdeflate, or zlib if the build lacks it.
size_t code_at_level(Stripe stripe, int level, Byte* to);
// With a `window` of earlier bytes, only the size is of use.
size_t code_with_zlib(Stripe stripe, int level, Byte* to, Bytes window = {});

}  // namespace zarr::core::deflating
