// Uncompressed chunks of a store that makes them up from other values.
#pragma once

#include <functional>

#include "chunks/layout.h"
#include "store/store.h"

namespace zarr::core {

// For elements of a fixed size. `compute` fills the whole chunk, in aligned memory. It runs only once the
// bytes are asked for, since a copy opens each chunk for its size alone.
std::unique_ptr<Value> open_computed_chunk(size_t bytes, std::function<void(MutableBytes)> compute);

// For strings, whose size is known only once they are encoded. `cells` has those of the whole chunk.
std::unique_ptr<Value> open_chunk_of_strings(const Layout& layout, const Shape& index, MutableBytes cells);

}  // namespace zarr::core
