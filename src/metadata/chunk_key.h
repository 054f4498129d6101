// The keys of chunks within their array.
#pragma once

#include <optional>
#include <string>

#include "base/shape.h"

namespace zarr::core {

struct KeyStyle {
  bool prefixed = true;  // "c/1/0" rather than "1/0"
  char separator = '/';
  // False if format 2 leaves the separator unsaid. Some writers then used "/" all the same.
  bool declared = true;
};

std::string print_chunk_key(ShapeView index, const KeyStyle& style);

// Accepts every style. Empty if `key` is not the key of a chunk of this rank.
std::optional<Shape> parse_chunk_key(std::string_view key, size_t rank);

}  // namespace zarr::core
