// Bytes in several pieces, so that a value can be stored without being joined first.
#pragma once

#include <vector>

#include "base/memory/buffer.h"

namespace zarr::core {

using Pieces = std::span<const Bytes>;

// New bytes for a part of a value, or past its end.
struct Edit {
  uint64_t offset;
  std::vector<Bytes> pieces;
};

inline size_t total_bytes(Pieces pieces) {
  size_t total = 0;
  for (const Bytes piece : pieces) total += piece.size();
  return total;
}

inline void copy_pieces(Pieces pieces, Byte* to) {
  for (const Bytes piece : pieces) {
    copy_bytes(piece, to);
    to += piece.size();
  }
}

inline Buffer join_pieces(Pieces pieces) {
  Buffer joined = Buffer::exactly(total_bytes(pieces));
  copy_pieces(pieces, joined.data());
  return joined;
}

}  // namespace zarr::core
