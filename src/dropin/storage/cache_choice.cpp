#include "dropin/storage/cache_choice.h"

namespace zarr::core::dropin {

ReadPolicy CacheChoice::policy_for(size_t variable, const ArraySnapshot& array, const Slab& slab) {
  const ArrayMetadata& metadata = array.layout->metadata;
  Shape chunk = array.layout->largest_unit();
  if (size_of_shape(ShapeView(slab.count).first(chunk.size())) >= size_of_shape(chunk))
    return {.uses_cache = false};
  const size_t chunk_bytes = byte_count(chunk, metadata.type.size);
  for (size_t axis = 0; axis < chunk.size(); ++axis) chunk[axis] = slab.start[axis] / chunk[axis];

  last_reads_.resize(std::max(last_reads_.size(), variable + 1));
  LastRead& last = last_reads_[variable];
  if (std::exchange(last_variable_, variable) != variable) traffic_bytes_ += chunk_bytes;
  const bool is_again = chunk == last.chunk && traffic_bytes_ - last.traffic_bytes < capacity_bytes_;
  last = {std::move(chunk), traffic_bytes_};
  // A request to a server costs more than a chunk's decoding.
  const bool is_remote = array.store().traits().requests_in_flight > 0;
  const bool is_small = size_of_shape(metadata.shape) * metadata.type.size * 64 <= capacity_bytes_;
  return {.uses_cache = is_again || is_remote || is_small};
}

}  // namespace zarr::core::dropin
