// How values get from one chunking to another within a memory budget, as arithmetic on shapes alone.
#pragma once

#include <optional>

#include "base/shape.h"

namespace zarr::core {

// One side of a pass.
struct Chunking {
  Shape chunk;           // what is read, or written, as a whole
  Shape offset;          // of the copied values in their array
  size_t scratch_bytes;  // what one thread needs to code one
  bool is_held = false;  // a shard is also held as stored bytes until all of it is encoded
};

struct RechunkProblem {
  Shape shape;
  size_t element_bytes;
  Chunking source;
  Chunking target;
};

struct Budget {
  size_t bytes;
  size_t lanes;  // the most threads that are of use, those that wait for a store included
  size_t workers = 1;

  // What each thread may keep of its scratch buffers.
  size_t spare_bytes(size_t needed_bytes) const;
  // How many tasks of this size may run at once; at least one.
  size_t lanes_for(size_t task_bytes) const;
};

// A pass fills blocks in memory from its source, and cuts them into whole chunks of its target.
struct Pass {
  Shape chunk;  // of its target
  Shape block;  // in such chunks
  size_t block_bytes;
  size_t blocks_at_once;
  size_t lanes;
  size_t spare_bytes;
  double reads;  // how often it reads each chunk of its source, on average
};

size_t least_memory(const RechunkProblem& problem);

// All passes but the last write a temporary array. The budget must be at least least_memory().
std::vector<Pass> plan_rechunk(const RechunkProblem& problem, const Budget& budget);

}  // namespace zarr::core
