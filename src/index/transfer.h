// Moves the selected elements between a decoded block and memory.
#pragma once

#include <span>

#include "base/memory/strided_copy.h"
#include "base/threads/parallel.h"
#include "index/query.h"
#include "index/selection.h"

namespace zarr::core {

// Memory that a selection's offsets refer to, and how elements change on the way; null for not at all.
struct Target {
  Byte* base;
  const Converter* converter = nullptr;
};

struct Origin {
  const Byte* base;
  const Converter* converter = nullptr;
};

// Planned once for some axes of a selection, and run for any number of blocks.
class Transfer {
 public:
  // `strides` lay out the block, whose elements have `element_bytes`. For a write the converter
  // goes from memory to the block.
  Transfer(std::span<const Axis> axes, bool pointwise, ShapeView strides, size_t element_bytes,
           const Converter* converter, Direction direction);

  // `block_offset` and `memory_offset` are added to those of the axes.
  void run(const Byte* from, Byte* to, int64_t block_offset, int64_t memory_offset) const;

 private:
  void walk(size_t axis, const Byte* from, Byte* to, int64_t block_offset, int64_t memory_offset) const;
  template <class Locate>
  void copy_each(int64_t count, const Byte* from, Byte* to, const Locate& locate) const;

  std::span<const Axis> listed_;  // up to the last axis with picks; `inner_` copies the rest
  ShapeView strides_;
  bool pointwise_;
  bool reading_;
  size_t element_bytes_;
  int64_t inner_start_ = 0;
  StridedCopy inner_;
};

// These take a whole C-order block of `shape`.
void copy_out(const Byte* block, ShapeView shape, size_t element_bytes, const Selection& selection,
              const Target& target);
void copy_in(Byte* block, ShapeView shape, size_t element_bytes, const Selection& selection,
             const Origin& origin);

// Calls copy(part) for parts that make up the selection: several at once, if it is large and threads are
// idle. `shape` is the block's.
void share_copy(const Selection& selection, ShapeView shape, size_t element_bytes, Team& team,
                FunctionRef<void(const Selection&)> copy);

// Sets every selected element in memory to `element`.
void fill_selection(Bytes element, const Selection& selection, const Target& target);

}  // namespace zarr::core
