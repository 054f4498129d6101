// Byte shuffle: plane k holds byte k of every element.
#pragma once

#include <span>

#include "base/bytes.h"

namespace zarr::core {

// The planes follow each other. Bytes after the last whole element stay as they are.
void shuffle(Bytes elements, size_t width, Byte* planes);
void unshuffle(Bytes planes, size_t width, Byte* elements);

// Joins elements `first` to `first + count` of planes that may lie anywhere.
void join_planes(std::span<const Byte* const> planes, size_t first, size_t count, Byte* elements);

}  // namespace zarr::core
