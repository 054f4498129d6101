// Splits a selection among the chunks that it touches. Arrays split among their stored chunks, and
// shards split their part again among their inner chunks.
#pragma once

#include <vector>

#include "base/memory/buffer.h"
#include "index/grid.h"
#include "index/selection.h"

namespace zarr::core {

class Split {
 public:
  // Both arguments must outlive the split, and the split its parts.
  Split(const Grid& grid, const Selection& selection);

  // The number of chunks touched. They are numbered in C order, each once.
  size_t size() const { return size_; }

  Shape index(size_t number) const;
  // The chunk's share of the selection, with positions counted from the chunk's start.
  Selection part(size_t number) const;

 private:
  // A stretch of an axis's positions that lie in one chunk.
  struct Segment {
    int64_t chunk;
    int64_t begin;
    int64_t count;
  };

  void split_points();
  Pick* sorted_points(size_t axis) const;
  template <class Visit>
  void visit_segments(size_t number, const Visit& visit) const;

  const Grid& grid_;
  const Selection& selection_;
  std::vector<std::vector<Segment>> segments_;  // by axis; for points, then by chunk
  Buffer points_;                               // each axis's picks, sorted by chunk
  size_t size_ = 0;
};

}  // namespace zarr::core
