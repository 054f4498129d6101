// Where the inner chunks of a shard lie.
#pragma once

#include <optional>

#include "base/pieces.h"
#include "codec/context.h"

namespace zarr::core {

// One entry of a shard's index.
struct Stored {
  static constexpr uint64_t absent = UINT64_MAX;

  uint64_t offset = absent;
  uint64_t bytes = absent;

  bool exists() const { return offset != absent || bytes != absent; }
  uint64_t end() const { return offset + bytes; }
  bool lies_within(uint64_t size) const { return offset <= size && bytes <= size - offset; }
};

inline Stored look_up(const ShardIndex& index, size_t place) {
  return {index[2 * place], index[2 * place + 1]};
}

inline void enter(ShardIndex& index, size_t place, Stored stored) {
  index[2 * place] = stored.offset;
  index[2 * place + 1] = stored.bytes;
}

// Adds zeros that stand in for unused bytes.
void add_gap(uint64_t bytes, std::vector<Bytes>& pieces);

// Under an index without a checksum, a flipped bit of an offset must not lead to another chunk of the same
// size, whose own checksum would be right. So a chunk that would have such a twin starts a little later.
class TwinGuard {
 public:
  explicit TwinGuard(std::vector<Stored> others = {});

  bool has_twin(Stored chunk) const;
  void add(Stored chunk);

 private:
  std::vector<Stored> chunks_;  // by offset
};

// An inner chunk of a shard that is being written.
struct InnerChunk {
  std::optional<Bytes> bytes = {};  // empty if it is absent
  Stored before = {};               // in the old shard, if that is known to be sound
  bool is_copied = false;           // It has no `bytes`, since it is where it was in a copy of the old shard.
};

// Lays the chunks out from the offset `first` on, and returns the index. It adds the chunks and the gaps
// between them to the last of `edits`, and begins another after each that is copied. Those must not overlap.
//
// zarr-python reads the index and a chunk through separate opens, so it may apply the old index to the new
// shard. Therefore an unchanged chunk keeps its offset unless old bytes are dropped, and no chunk starts
// where another did.
ShardIndex lay_out_shard(std::span<const InnerChunk> chunks, uint64_t first, bool avoids_twins,
                         OldBytes old_bytes, std::vector<Edit>& edits);

}  // namespace zarr::core
