// The caches whose size the user did not choose share one bound, however many stores a process has open.
#pragma once

#include "chunks/internal/cache.h"

namespace zarr::core {

// One cache's place among them.
class PooledCache {
 public:
  // The cache must outlive it.
  explicit PooledCache(ChunkCache& cache) : cache_(cache) {}
  ~PooledCache();
  PooledCache(const PooledCache&) = delete;
  PooledCache& operator=(const PooledCache&) = delete;

  // Before a read. Trims the other caches, and returns the bytes that this one can count on keeping.
  size_t take_turn();

 private:
  ChunkCache& cache_;
  // These are under the pool's mutex.
  size_t takers_ = 1;  // the caches that take turns, with this one
  uint64_t turns_alone_ = 0;
};

}  // namespace zarr::core
