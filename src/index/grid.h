// A regular or rectilinear chunk grid. It has no end: the array's shape gives it one.
#pragma once

#include <vector>

#include "base/chunk_edges.h"
#include "base/shape.h"

namespace zarr::core {

class GridAxis {
 public:
  explicit GridAxis(const ChunkEdges& edges);

  int64_t chunk_at(int64_t position) const;
  int64_t start(int64_t chunk) const;
  int64_t length(int64_t chunk) const { return run_of(chunk).length; }
  int64_t chunks_covering(int64_t extent) const { return extent == 0 ? 0 : chunk_at(extent - 1) + 1; }

 private:
  struct Run {
    int64_t start;
    int64_t first_chunk;
    int64_t length;
  };
  const Run& run_of(int64_t chunk) const;

  std::vector<Run> runs_;
};

class Grid {
 public:
  explicit Grid(const std::vector<ChunkEdges>& edges);
  static Grid regular(ShapeView chunk_shape);

  size_t rank() const { return axes_.size(); }
  const GridAxis& axis(size_t number) const { return axes_[number]; }

  // The number of chunks along each axis of an array.
  Shape counts(ShapeView array_shape) const;
  Shape chunk_start(ShapeView index) const;
  Shape chunk_shape(ShapeView index) const;
  // The shape of the part of a chunk that lies inside an array.
  Shape chunk_extent(ShapeView index, ShapeView array_shape) const;

 private:
  std::vector<GridAxis> axes_;
};

// The place of `index` among all indices below `counts`, in C order; and the reverse.
int64_t flatten_index(ShapeView index, ShapeView counts);
Shape unflatten_index(int64_t place, ShapeView counts);

}  // namespace zarr::core
