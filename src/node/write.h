// Writing an array's elements.
#pragma once

#include "node/chunk_work.h"
#include "node/values.h"

namespace zarr::core {

// A null query is the whole array.
void write_array(Array& array, const Query* query, Supply& supply, const Progress& progress = {});

// From its full shape. What lies past the array's edge is stored as the fill value.
void write_chunk(Array& array, ShapeView index, Supply& supply);

// Writes into an array that is taken to have `shape`, whatever its metadata says.
void write_selection(ChunkWork& work, const Bound<Origin>& values, ShapeView shape,
                     const Progress& progress = {});

// Applies a patch under the store's guard. An absent chunk is created only if `even_if_absent`.
void update_chunk(ChunkWork& work, const std::string& key, const Patch& patch, bool even_if_absent);

}  // namespace zarr::core
