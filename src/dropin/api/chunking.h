// The chunks and the cache that netCDF-4 gives a variable.
#pragma once

#include "dropin/api/index.h"

namespace zarr::core::dropin::api {

// Of one element as libnetcdf counts it.
size_t element_bytes(const netcdf::Variable& variable);

bool fits_in_a_chunk(ShapeView chunks, size_t element_bytes);

// `dimensions` are the variable's. `chunks` has 0 for each length that is to be chosen.
Shape default_chunks(const std::vector<netcdf::Dimension>& dimensions, size_t element_bytes, Shape chunks);

// As nc_set_chunk_cache() has left it.
ChunkCache default_cache();
// `cache`, made larger if it is libnetcdf's own choice and cannot hold a chunk.
ChunkCache cache_for(const netcdf::Variable& variable, ChunkCache cache);

}  // namespace zarr::core::dropin::api
