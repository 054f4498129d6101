// The calls on an open file that libnetcdf does not pass to the table.
#pragma once

#include "dropin/layer.h"

namespace zarr::core::dropin::api {

// Null unless the file or group with this id is a store's.
const zarr_netcdf_stand_ins* stand_ins_for(int id);

}  // namespace zarr::core::dropin::api
