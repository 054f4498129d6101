// Stores a new shard while it is being encoded, so that its bytes need not wait in memory.
#pragma once

#include <map>
#include <mutex>

#include "base/function_ref.h"
#include "codec/shard_layout.h"

namespace zarr::core {

// Takes bytes of a value, with their offset. Bytes that it never gets are zero.
using PartSink = FunctionRef<void(uint64_t, Pieces)>;

// Invariant: the chunks lie as lay_out_shard() would put them, in whatever order the batches come.
class ShardStream {
 public:
  // Inner chunks, in the order of their places.
  struct Batch {
    std::vector<std::pair<size_t, Bytes>> chunks;
    Arena arena;
  };

  // The first chunk lies at the offset `first`.
  ShardStream(size_t places, uint64_t first, bool avoids_twins, PartSink sink)
      : index_(2 * places, Stored::absent), end_(first), avoids_twins_(avoids_twins), sink_(sink) {}

  // Batches are numbered from 0, and one waits here for those before it. Any thread may call this.
  void add(size_t number, std::unique_ptr<Batch> batch);

  // These are for when all are added.
  const ShardIndex& index() const { return index_; }
  uint64_t end() const { return end_; }

 private:
  void write(const Batch& batch);

  ShardIndex index_;
  uint64_t end_;
  const bool avoids_twins_;
  const PartSink sink_;
  TwinGuard twins_;
  std::mutex mutex_;
  std::map<size_t, std::unique_ptr<Batch>> early_;
  size_t next_ = 0;
};

}  // namespace zarr::core
