// Which reads go through the cache. A cached read decodes its whole chunk, where another takes only its part.
#pragma once

#include "chunks/chunk_io.h"
#include "dropin/storage/storage.h"

namespace zarr::core::dropin {

// A small read is cached if the variable's last one was in the same chunk, and that chunk would still be
// there. So a program that reads row by row gains, and one that reads a point from each chunk loses nothing.
class CacheChoice {
 public:
  explicit CacheChoice(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  ReadPolicy policy_for(size_t variable, const ArraySnapshot& array, const Slab& slab);

 private:
  struct LastRead {
    Shape chunk;
    uint64_t traffic_bytes = 0;
  };

  const size_t capacity_bytes_;
  std::vector<LastRead> last_reads_;  // by variable
  size_t last_variable_ = 0;
  uint64_t traffic_bytes_ = 0;  // that the cache would have taken, if every small read went through it
};

}  // namespace zarr::core::dropin
