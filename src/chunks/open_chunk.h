// Decodes all that an array stores, in parallel, and nothing else.
#pragma once

#include "chunks/chunk_set.h"
#include "chunks/meter.h"

namespace zarr::core {

struct ListedArray {
  // A chunk with something in its way is listed, so that opening it tells the fault. Keys that belong to no
  // chunk are given to `other`.
  ListedArray(ArraySnapshot array, Meter& meter, const std::function<void(const std::string&)>& other = {});

  // Throws unless the chunks that are not among the `found` ones can be read as the fill value.
  void require_readable_absence(int64_t found) const;

  // Runs task(index) for each chunk.
  void for_each(ChunkWork& work, FunctionRef<void(const Shape&)> task) const;

  ArraySnapshot snapshot;
  ChunkSet chunks;    // all of the grid, where the store cannot list
  int64_t bytes = 0;  // of their values
};

// One version of a stored chunk. Its boxes are counted from its own start.
class OpenChunk {
 public:
  // Runs `body` unless the chunk is absent, and again if it is replaced meanwhile. The meter, if any, gets
  // the chunk's bytes.
  static void with(ChunkWork& work, const Shape& index, Meter* meter, FunctionRef<void(OpenChunk&)> body);

  // The stored units (see Layout) that reach into the array.
  void visit_units(FunctionRef<void(const Box&)> visit);
  // Runs `task` in parallel on boxes of neighbouring units, which together hold all stored ones.
  void for_each_tile(FunctionRef<void(const Box&)> task);

  Box inside_array(Box box) const;
  // Gives the elements to `use`, in C order.
  void read(const Box& box, FunctionRef<void(Bytes)> use);

  uint64_t stored_bytes() const { return value_.size(); }

 private:
  OpenChunk(ChunkWork& work, const Shape& index, Value& value, Meter* meter, std::atomic<int64_t>& metered);

  ChunkWork& work_;
  Value& value_;
  Meter* meter_;
  std::atomic<int64_t>& metered_;
  Shape shape_;
  Shape extent_;
  ShardIndexSlot index_;
  Context context_;
};

// What is best read at once: a stored chunk, or of a shard enough inner chunks to be worth a request.
Shape tile_shape(const ArraySnapshot& array);

}  // namespace zarr::core
