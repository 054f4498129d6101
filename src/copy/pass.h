// One sweep over the chunks of an array in a copy.
#pragma once

#include "base/worker_group.h"
#include "chunks/chunk_io.h"
#include "chunks/stored_set.h"
#include "copy/rechunk_plan.h"

namespace zarr::core {

// An array, and where the copied values lie in it.
struct PassSide {
  ArraySnapshot snapshot;
  Box window;

  Tiling chunks() const { return {snapshot.layout->grid, window}; }
  Tiling units() const { return {snapshot.layout->unit_grid(), window}; }
};

struct PassSource : PassSide {
  const ChunkSet& stored;  // the others hold `fill`
  bool is_exact;           // if false, these may be absent too
  Bytes fill;
  bool is_used_up = false;  // a chunk may be erased once its values are in the target
};

struct PassSetting {
  const WorkerGroup& workers;
  size_t first_worker;  // so that small arrays do not all fall to the same one
  size_t threads;
  Meter& meter;
  FunctionRef<void()> before_round;
};

// Of the values in these chunks.
int64_t bytes_in(const PassSide& side, const ChunkSet& chunks);

// Many at once, since a file system may wait for the disk at each.
void erase_at_once(Store& store, std::span<const std::string> keys);

// Gives the target's `chunks` the stored bytes of the source's.
void copy_stored(const PassSource& from, const PassSide& to, const ChunkSet& chunks, size_t lanes,
                 size_t spare_bytes, const PassSetting& setting);

// Gets the last block of a round, in C order, and how many of the round's chunks were not stored since they
// hold only the fill value.
using RoundDone = FunctionRef<void(const Shape&, int64_t)>;

// Makes the target's `chunks`, of which only `units` need hold more than the fill value.
void recode(const PassSource& from, const PassSide& to, const ChunkSet& chunks, const ChunkSet& units,
            const Pass& pass, const PassSetting& setting, RoundDone finished);

}  // namespace zarr::core
