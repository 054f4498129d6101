// Chunks as stored bytes: in an array's store, and without any store.
#pragma once

#include "chunks/values.h"
#include "tree/array.h"
#include "tree/raw_keys.h"

namespace zarr::core {

// Within the array. Throws Kind::invalid_argument for an index outside the grid.
std::string chunk_key(Array& array, ShapeView index);

void get_stored_chunk(Array& array, ShapeView index, Allocate allocate);
void put_stored_chunk(Array& array, ShapeView index, Bytes encoded);

// In grid order.
std::vector<std::string> stored_chunk_keys(Array& array);

// Those inside the array that lie in stored chunks, or in the stored inner chunks of shards.
int64_t count_stored_elements(Array& array);

// As an array with this metadata would.
Buffer encode_chunk(const Json& document, const std::optional<Shape>& index, WriteInput& input);
void decode_chunk(const Json& document, const std::optional<Shape>& index, Bytes encoded,
                  Destination& destination);

}  // namespace zarr::core
