// Reading an array's elements.
#pragma once

#include "chunks/values.h"
#include "tree/array.h"

namespace zarr::core {

// A null query is the whole array.
void read_array(Array& array, const Query* query, Destination& destination, const Progress& progress = {});
void read_array(const ArraySnapshot& array, const Query* query, Destination& destination,
                const Progress& progress = {});
// For a caller that knows whether the chunks will be wanted again.
void read_array(const ArraySnapshot& array, const Query* query, Destination& destination, ReadPolicy policy);

// In its full shape, even past the array's edge.
void read_chunk(Array& array, ShapeView index, Destination& destination);

void read_fill_value(Array& array, Destination& destination);

}  // namespace zarr::core
