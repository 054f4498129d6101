#include "chunks/internal/cache_pool.h"

#include <algorithm>

namespace zarr::core {
namespace {

// For all but the cache whose turn it is.
constexpr size_t pooled_bytes = size_t{200} << 20;
// A store that is read so often in a row no longer takes turns.
constexpr uint64_t most_turns_alone = 256;

// A forked child inherits it, as it does the caches.
struct CachePool {
  Mutex mutex;
  std::vector<ChunkCache*>* caches = nullptr;  // the last to be read first
};
constinit Immortal<CachePool> cache_pool;

}  // namespace

PooledCache::~PooledCache() {
  CachePool& pool = cache_pool.value;
  const std::lock_guard lock(pool.mutex);
  if (pool.caches != nullptr) std::erase(*pool.caches, &cache_);
}

size_t PooledCache::take_turn() {
  CachePool& pool = cache_pool.value;
  const std::lock_guard lock(pool.mutex);
  if (pool.caches == nullptr) pool.caches = new std::vector<ChunkCache*>;
  std::vector<ChunkCache*>& caches = *pool.caches;
  const auto found = std::find(caches.begin(), caches.end(), &cache_);
  if (found == caches.end()) {
    caches.insert(caches.begin(), &cache_);
  } else if (found != caches.begin()) {
    takers_ = found - caches.begin() + 1;
    turns_alone_ = 0;
    std::rotate(caches.begin(), found, found + 1);
  } else {
    if (++turns_alone_ > most_turns_alone) takers_ = 1;
    return std::min(cache_.capacity_bytes(), pooled_bytes / takers_);
  }
  // Those that take turns get equal shares, and the others what is left.
  const size_t share = pooled_bytes / takers_;
  size_t left = pooled_bytes;
  for (size_t i = 1; i < caches.size(); ++i) left -= caches[i]->trim_to(i < takers_ ? share : left);
  return std::min(cache_.capacity_bytes(), share);
}

}  // namespace zarr::core
