// Loads libzarr_mpi, so that only a program that opens a store in parallel needs it, or any MPI.
#pragma once

#include "mpi/layer.h"

namespace zarr::core::dropin {

// The one that the program has loaded, or else the one beside libzarr. Throws Kind::unsupported if there is
// none of this version, or if it was built for another MPI than the program's.
const zarr_mpi_layer& load_mpi_library(const char* version);

}  // namespace zarr::core::dropin
