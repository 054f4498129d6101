// Moves the values of a slab between a program's memory and the storage.
#pragma once

#include "dropin/api/file.h"

namespace zarr::core::dropin::api {

// The slab has been checked, and holds at least one value. `type` is that of the memory: the variable's own,
// or a number's if it has numbers. Both tell whether all values were in range.
bool write_slab(File& file, const OpenVariable& open, const Slab& slab, const void* values, nc_type type);
bool read_slab(File& file, const OpenVariable& open, const Slab& slab, void* values, nc_type type);

// The same, where `map` tells how many values apart the neighbours along each axis lie in memory.
bool write_mapped_slab(File& file, const OpenVariable& open, const Slab& slab, const ptrdiff_t* map,
                       const void* values, nc_type type);
bool read_mapped_slab(File& file, const OpenVariable& open, const Slab& slab, const ptrdiff_t* map,
                      void* values, nc_type type);

}  // namespace zarr::core::dropin::api
