/* Finds the program's own libnetcdf, and loads libzarr. */
#pragma once

#include "dropin/layer.h"

/* The handle of the libnetcdf that the code at `caller` would have called. Without one the program ends, as
 * it would have without this library. */
void* netcdf_of(void* caller);

/* The function that one of ours stands before. */
void* wrapped_function(void* caller, const char* name);

bool is_in_netcdf_fortran(void* caller);

/* Loads libzarr from beside this library. If it cannot, it says why on the standard error and gives null. */
const struct zarr_netcdf_layer* load_layer(void);

/* Null until load_layer() has succeeded. */
const struct zarr_netcdf_layer* loaded_layer(void);
