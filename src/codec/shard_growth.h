// Changing the inner chunks of a shard where it lies. Its index comes first, and is bare little-endian
// numbers.
#pragma once

#include "base/source.h"
#include "codec/output.h"
#include "codec/shard_layout.h"

namespace zarr::core {

// What turns the old shard into the new one. The pieces of the edits lie in `encoded` and `arena`.
struct ShardEdits {
  std::vector<Edit> edits;
  std::optional<uint64_t> new_size;
  bool stores_all = false;  // No inner chunk of the patch is left absent.
  std::vector<Encoded> encoded;
  Arena arena;
};

constexpr size_t shard_entry_bytes = 2 * sizeof(uint64_t);

std::vector<Stored> read_shard_entries(Source& shard, size_t first, size_t count);

struct NewChunk {
  size_t place;
  Stored before;
  std::vector<Bytes> pieces = {};  // none if it is to be absent
};

// Whether unused bytes would be over a quarter of the shard, if these chunks left their old bytes in it.
bool would_waste_room(Source& shard, size_t places, std::span<const NewChunk> chunks);

// `chunks` are in the order of their places, of which the shard has `places`. After any part of the edits,
// each entry is old or new, and no byte of another chunk has changed.
// `neighbours` are entries of the old index, of which the chunks get no twin.
void plan_shard_edits(Source& shard, size_t places, std::vector<Stored> neighbours,
                      std::span<const NewChunk> chunks, OldBytes old_bytes, ShardEdits& out);

}  // namespace zarr::core
