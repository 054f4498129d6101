#include "dropin/api/chunking.h"

#include <cmath>

#include "dropin/api/host.h"

namespace zarr::core::dropin::api {
namespace {

// libnetcdf's defaults, which its headers do not tell.
constexpr size_t usual_chunk_bytes = size_t{16} << 20;
constexpr size_t series_chunk_bytes = 4096;
constexpr size_t usual_cache_bytes = size_t{16} << 20;
constexpr size_t largest_cache_bytes = size_t{64} << 20;

double bytes_of_chunk(ShapeView chunks, size_t element_bytes) {
  auto bytes = static_cast<double>(element_bytes);
  for (const int64_t length : chunks) bytes *= static_cast<double>(length);
  return bytes;
}

}  // namespace

size_t element_bytes(const netcdf::Variable& variable) {
  return variable.type.is_variable() ? sizeof(char*) : variable.type.size;
}

bool fits_in_a_chunk(ShapeView chunks, size_t element_bytes) {
  return bytes_of_chunk(chunks, element_bytes) <= NC_MAX_UINT;
}

Shape default_chunks(const std::vector<netcdf::Dimension>& dimensions, size_t element_bytes, Shape chunks) {
  // In single precision, since a length would otherwise differ from libnetcdf's now and then.
  float record_elements = 1;
  size_t fixed_rank = 0;
  for (const netcdf::Dimension& dimension : dimensions) {
    if (dimension.unlimited) continue;
    record_elements *= static_cast<float>(dimension.length);
    ++fixed_rank;
  }
  const size_t rank = dimensions.size();
  const double share =
      usual_chunk_bytes / static_cast<double>(record_elements * static_cast<float>(element_bytes));
  for (size_t axis = 0; axis < rank; ++axis) {
    const auto length = static_cast<double>(dimensions[axis].length);
    if (fixed_rank == 0) {
      chunks[axis] = rank == 1 ? static_cast<int64_t>(series_chunk_bytes / element_bytes)
                               : static_cast<int64_t>(std::pow(share, 1 / static_cast<double>(rank)));
    } else if (dimensions[axis].unlimited) {
      chunks[axis] = 1;
    } else if (chunks[axis] == 0) {
      const double wanted = std::pow(share, 1 / static_cast<double>(fixed_rank)) * length - 0.5;
      chunks[axis] = wanted >= length ? dimensions[axis].length : static_cast<int64_t>(wanted);
    }
    chunks[axis] = std::max<int64_t>(chunks[axis], 1);
  }
  while (!fits_in_a_chunk(chunks, element_bytes)) {
    for (int64_t& length : chunks) length = std::max<int64_t>(length / 2, 1);
  }
  // As many chunks, but as even as can be.
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t length = dimensions[axis].length;
    if (length > 0) chunks[axis] = divide_up(length, divide_up(length, chunks[axis]));
  }
  return chunks;
}

ChunkCache default_cache() {
  ChunkCache cache;
  HOST_FUNCTION(nc_get_chunk_cache)(&cache.bytes, &cache.slots, &cache.preemption);
  return cache;
}

ChunkCache cache_for(const netcdf::Variable& variable, ChunkCache cache) {
  if (cache.bytes == usual_cache_bytes &&
      bytes_of_chunk(variable.chunks, element_bytes(variable)) > usual_cache_bytes)
    cache.bytes = largest_cache_bytes;
  return cache;
}

}  // namespace zarr::core::dropin::api
