#include "index/grid.h"

#include <algorithm>

namespace zarr::core {

GridAxis::GridAxis(const ChunkEdges& edges) {
  int64_t start = 0;
  int64_t chunk = 0;
  for (const EdgeRun& run : edges) {
    runs_.push_back({start, chunk, run.length});
    start = checked_add(start, checked_multiply(run.length, run.count));
    chunk += run.count;
  }
}

int64_t GridAxis::chunk_at(int64_t position) const {
  if (runs_.size() == 1) return position / runs_[0].length;
  const Run& run =
      *(std::partition_point(runs_.begin(), runs_.end(), [&](const Run& r) { return r.start <= position; }) -
        1);
  return run.first_chunk + (position - run.start) / run.length;
}

int64_t GridAxis::start(int64_t chunk) const {
  const Run& run = run_of(chunk);
  return run.start + (chunk - run.first_chunk) * run.length;
}

const GridAxis::Run& GridAxis::run_of(int64_t chunk) const {
  return *(std::partition_point(runs_.begin(), runs_.end(),
                                [&](const Run& run) { return run.first_chunk <= chunk; }) -
           1);
}

Grid::Grid(const std::vector<ChunkEdges>& edges) : axes_(edges.begin(), edges.end()) {}

Grid Grid::regular(ShapeView chunk_shape) {
  std::vector<ChunkEdges> edges;
  for (const int64_t length : chunk_shape) edges.push_back({{length, 1}});
  return Grid(edges);
}

Shape Grid::counts(ShapeView array_shape) const {
  Shape counts(rank());
  for (size_t i = 0; i < rank(); ++i) counts[i] = axes_[i].chunks_covering(array_shape[i]);
  return counts;
}

Shape Grid::chunk_start(ShapeView index) const {
  Shape start(rank());
  for (size_t i = 0; i < rank(); ++i) start[i] = axes_[i].start(index[i]);
  return start;
}

Shape Grid::chunk_shape(ShapeView index) const {
  Shape shape(rank());
  for (size_t i = 0; i < rank(); ++i) shape[i] = axes_[i].length(index[i]);
  return shape;
}

Shape Grid::chunk_extent(ShapeView index, ShapeView array_shape) const {
  Shape extent(rank());
  for (size_t i = 0; i < rank(); ++i) {
    extent[i] = std::clamp<int64_t>(array_shape[i] - axes_[i].start(index[i]), 0, axes_[i].length(index[i]));
  }
  return extent;
}

int64_t flatten_index(ShapeView index, ShapeView counts) {
  int64_t place = 0;
  for (size_t i = 0; i < index.size(); ++i) place = place * counts[i] + index[i];
  return place;
}

Shape unflatten_index(int64_t place, ShapeView counts) {
  Shape index(counts.size());
  for (size_t i = counts.size(); i-- > 0;) {
    index[i] = place % counts[i];
    place /= counts[i];
  }
  return index;
}

}  // namespace zarr::core
