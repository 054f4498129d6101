// How one axis is cut into chunks.
#pragma once

#include <cstdint>
#include <vector>

namespace zarr::core {

// `count` chunks of one length.
struct EdgeRun {
  int64_t length;
  int64_t count;

  bool operator==(const EdgeRun&) const = default;
};

// The last run goes on without end, so a regular axis is a single run.
using ChunkEdges = std::vector<EdgeRun>;

inline void add_edge_run(ChunkEdges& edges, EdgeRun run) {
  if (!edges.empty() && edges.back().length == run.length) {
    edges.back().count += run.count;
  } else {
    edges.push_back(run);
  }
}

}  // namespace zarr::core
