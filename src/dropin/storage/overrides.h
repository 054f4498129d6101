// How the environment has a compiled program's new variables stored.
#pragma once

#include "dataset/schema.h"

namespace zarr::core::dropin {

struct Overrides {
  // From ZARR_NETCDF_CODEC and the like. Throws Kind::invalid_argument.
  static Overrides from_environment();

  Compression compression;
  int format = 3;  // of a new store
};

}  // namespace zarr::core::dropin
