// Carries values into an array that is there, in blocks of its whole chunks.
#pragma once

#include "dataset/block.h"

namespace zarr::core {

struct BlockLimits {
  std::optional<size_t> max_memory = {};  // by default 1 GiB, or the least that would do
  size_t threads = 1;
};

// Both windows have one shape, and the encodings do not conflict. No other process may write the target's
// chunks. A meter is told of the target's bytes.
class BlockCopy {
 public:
  // Throws Kind::limit if max_memory is too small.
  BlockCopy(VariablePart from, VariablePart to, const BlockLimits& limits, bool compares = false);

  const Tiling& chunks() const { return chunks_; }
  // Whether many such copies may run side by side.
  bool is_small() const;

  // Throws what the conversion of the values would. It writes nothing.
  void rehearse() const;
  // The target's chunks that do not hold the source's values, or are damaged. It needs `compares`.
  ChunkSet find_changed(Meter& meter) const;
  void write(const ChunkSet& wanted, Meter& meter) const;
  void write_all(Meter& meter) const;

 private:
  struct Lane {
    Team& team;
    Block source = {};
    Block target = {};
  };
  using Task = FunctionRef<void(Lane&, const Box&, const std::vector<Shape>&)>;

  void plan(const BlockLimits& limits, bool compares);
  ChunkSet all_chunks() const;
  // Gives `task` each block that has wanted chunks: the box around those, and their indices.
  void for_each_block(const ChunkSet& wanted, Task task) const;
  Bytes read_source(Lane& lane, const Box& box) const;
  // The source's stored chunk that would serve as the target's, if there can be one.
  std::optional<Shape> twin_of(const Shape& index) const;
  bool has_bytes_of_twin(const Shape& index) const;
  bool copy_twin(const Shape& index, Team& team) const;

  VariablePart from_;
  VariablePart to_;
  Tiling chunks_;
  bool has_twins_;
  Shape block_;  // in chunks
  size_t least_memory_ = 0;
  size_t max_memory_ = 0;
  size_t threads_ = 1;
  size_t lanes_ = 1;
  size_t blocks_at_once_ = 1;
};

// Runs task(i) for each: for the small ones side by side where `target` is slow to answer.
void for_each_copy(Store& target, std::span<const BlockCopy> copies, FunctionRef<void(size_t)> task);

}  // namespace zarr::core
