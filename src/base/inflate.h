// What zlib offers for whole buffers, through libdeflate where the build has it, which is several times
// faster.
#pragma once

#include "base/bytes.h"

namespace zarr::core {

// What surrounds a deflate stream: a header and a checksum of one of two kinds.
enum class Framing { none, zlib, gzip };

struct Inflated {
  enum Status { done, lacks_room, damaged };

  Status status;
  size_t used = 0;  // of the input, if it is done
  size_t written = 0;
};

// Decodes the one stream at the front of `in`, and checks its checksum.
Inflated inflate_front(Bytes in, Framing framing, MutableBytes out);

// Whether `in` starts with a sound stream that fills `out` exactly.
inline bool inflate_exactly(Bytes in, Framing framing, MutableBytes out) {
  const Inflated result = inflate_front(in, framing, out);
  return result.status == Inflated::done && result.written == out.size();
}

// `before` is the sum of the bytes that came before.
uint32_t extend_crc32(uint32_t before, Bytes bytes);
uint32_t sum_adler32(Bytes bytes);

}  // namespace zarr::core
