// One version of a stored chunk, for jobs that decode all that an array stores and nothing else.
#pragma once

#include "chunks/array_snapshot.h"
#include "index/box.h"

namespace zarr::core {

// ChunkIO::with_chunk() opens one. Its boxes are counted from its own start.
class OpenChunk {
 public:
  OpenChunk(const ArraySnapshot& array, const Shape& index, Value& value, const Context& context);

  // The stored units (see Layout) that reach into the array.
  void visit_units(FunctionRef<void(const Box&)> visit);
  // Runs `task` in parallel on boxes of neighbouring units, which together hold all stored ones.
  void for_each_tile(FunctionRef<void(const Box&)> task);

  // Later reads report to it.
  void set_audit(Audit& audit) { context_.audit = &audit; }

  Box inside_array(Box box) const;
  // Gives the elements to `use`, in C order.
  void read(const Box& box, FunctionRef<void(Bytes)> use);

  // Of a shard that grows in place.
  std::vector<Stored> read_entries(size_t first, size_t count) {
    return read_shard_entries(value_, first, count);
  }

  uint64_t stored_bytes() const { return value_.size(); }

 private:
  const ArraySnapshot& array_;
  const Layout& layout_;
  Value& value_;
  Shape shape_;
  Shape extent_;
  ShardIndexSlot index_;
  Context context_;
};

// What is best read at once: a stored chunk, or of a shard enough inner chunks to be worth a request.
Shape tile_shape(const ArraySnapshot& array);

}  // namespace zarr::core
