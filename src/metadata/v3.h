// The zarr.json document of format 3.
#pragma once

#include "metadata/array_metadata.h"

namespace zarr::core {

ArrayMetadata parse_v3_array(const Json& document);
// One axis of a rectilinear grid.
ChunkEdges parse_v3_edges(const Json& lengths, int64_t axis_length);

void print_v3_array(const ArrayMetadata& metadata, Json& document);
Json print_v3_grid(const ArrayMetadata& metadata);

// Throws Kind::unsupported for an unknown field that must be understood.
void check_v3_group(const Json& document);

}  // namespace zarr::core
