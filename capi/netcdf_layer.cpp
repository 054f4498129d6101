// The one function that libzarr exports for libzarr_netcdf alone. It is no part of the API.
#include <string_view>

#include "dropin/entry.h"

__attribute__((visibility("default"))) const zarr_netcdf_layer* zarr_private_netcdf_layer(
    [[maybe_unused]] const char* version) {
#ifdef ZARR_HAVE_NETCDF_LAYER
  if (std::string_view(version) == ZARR_VERSION_TEXT) return &zarr::core::dropin::netcdf_layer();
#endif
  return nullptr;
}
