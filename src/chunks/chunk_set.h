// A set of chunks, at about a bit for each where they lie dense, in a grid of any size.
#pragma once

#include <array>
#include <map>

#include "index/box.h"

namespace zarr::core {

// Any number of threads may read one, or one thread change it.
class ChunkSet {
 public:
  // Empty, for a grid with so many chunks along each axis.
  explicit ChunkSet(Shape counts = {});

  const Shape& counts() const { return counts_; }
  int64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  void insert(ShapeView index);
  // Throws Kind::limit for more chunks than could ever be worked through.
  void insert(const Box& indices);
  bool contains(ShapeView index) const;

  // The first and the last member in C order; fewer if the set has fewer.
  std::vector<Shape> ends() const;
  // In C order.
  void for_each(FunctionRef<void(const Shape&)> visit) const;
  ChunkSet filtered(FunctionRef<bool(const Shape&)> keep) const;
  // Both sets belong to one grid.
  ChunkSet shared_with(const ChunkSet& other) const { return masked(other, 0); }
  ChunkSet without(const ChunkSet& other) const { return masked(other, ~uint64_t{0}); }

 private:
  static constexpr int64_t page_bits = 512;
  // The leading axes, if a place in the whole grid would overflow, and the page among the others.
  using PageKey = std::pair<Shape, int64_t>;
  using Page = std::array<uint64_t, page_bits / 64>;
  std::pair<PageKey, int64_t> locate(ShapeView index) const;
  void visit_page(const PageKey& key, const Page& words, FunctionRef<void(const Shape&)> visit) const;
  ChunkSet masked(const ChunkSet& other, uint64_t flip) const;

  Shape counts_;
  size_t leading_ = 0;
  std::map<PageKey, Page> pages_;  // none is empty
  int64_t size_ = 0;
};

// A grid as it lies over a window. The positions of boxes are counted from the window's start.
struct Tiling {
  Grid grid;
  Box window;

  // Enough for all chunks that the window touches.
  Shape counts() const { return grid.counts(moved_by(window.start, window.count)); }
  // The part of a chunk that lies in the window.
  Box box_of(ShapeView index) const;
  int64_t elements_of(ShapeView index) const;
  Box chunks_touching(const Box& box) const;
  Box all_chunks() const { return chunks_touching({Shape(window.count.size()), window.count}); }
};

// The chunks of `to` that share elements with those of `set`, which belongs to `from`. The windows have one
// shape.
ChunkSet overlapping(const ChunkSet& set, const Tiling& from, const Tiling& to);

}  // namespace zarr::core
