// Moves a variable's values to and from an array, whose type may be one that netCDF lacks.
#pragma once

#include "chunks/chunk_io.h"
#include "dropin/storage/storage.h"

namespace zarr::core::dropin {

// `type` is the variable's. A slab has one axis more than the array where an element is several values: the
// characters of a byte string, or the parts of a complex number.
void read_values(const ArraySnapshot& array, const DataType& type, const Slab& slab, MutableBytes values,
                 const ReadPolicy& policy);
void write_values(const ArraySnapshot& array, const DataType& type, const Slab& slab, Bytes values,
                  const WritePolicy& policy);

std::vector<std::string> read_texts(const ArraySnapshot& array, const Slab& slab, const ReadPolicy& policy);
void write_texts(const ArraySnapshot& array, const Slab& slab, std::span<const std::string> texts,
                 const WritePolicy& policy);

// `element` has the array's type.
void fill_box(const ArraySnapshot& array, const Box& box, std::string_view element,
              const WritePolicy& policy);

}  // namespace zarr::core::dropin
