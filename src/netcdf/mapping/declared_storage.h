// The format, chunks and filters that a file declares. A store has its own, so it only records these.
#pragma once

#include "metadata/array_metadata.h"
#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// Both are null where nothing needs to be said.
Json format_entry(FileFormat format);
Json storage_entry(FileFormat format, const Variable& variable);

// netCDF-4, if the header has gained what the recorded format cannot hold.
FileFormat recorded_format(const Json& entry, const Header& header);

// Sets the variable's chunks, filters and endianness as libnetcdf shows them in a file that it has opened.
// What the entry does not say is taken from the array.
void restore_storage(const Header& header, const ArrayMetadata& array, const Json& entry, Variable& variable);

}  // namespace zarr::core::netcdf
