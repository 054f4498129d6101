// Which chunks of an array are stored, so that whole-array jobs spend no time on the others.
#pragma once

#include "chunks/array_snapshot.h"
#include "chunks/chunk_set.h"

namespace zarr::core {

struct StoredSet {
  ChunkSet chunks;
  // False where the store cannot list. Then all chunks count as stored, and the largest as uncompressed.
  bool is_exact = true;
  int64_t total_bytes = 0;
  int64_t largest_bytes = 0;
  Shape largest = {};  // its index
};

// Whether a box touches so few of the array's chunks that a listing costs more than asking for each.
bool is_small_part(const ArraySnapshot& array, const Box& window);

// Those that touch a box of the array.
StoredSet find_stored_chunks(const ArraySnapshot& array, const Box& window);

// The stored units (see Layout) among these chunks that touch the box. This reads the index of each shard.
ChunkSet find_stored_units(const ArraySnapshot& array, const Box& window, const ChunkSet& chunks);

// Visits the same units as boxes of the array, cut at its edge, and on any thread.
void visit_stored_units(const ArraySnapshot& array, const ChunkSet& chunks,
                        FunctionRef<void(const Box&)> visit);

// Gives `set` to work() in order, in batches of up to `most`.
void in_batches(const ChunkSet& set, size_t most, FunctionRef<void(const std::vector<Shape>&)> work);

}  // namespace zarr::core
