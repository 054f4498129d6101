// What libzarr exports for libzarr_netcdf and libzarr_mpi alone. It is no part of the API.
#include <string_view>

#include "dropin/entry.h"
#include "handles.h"
#include "mpi/layer.h"

__attribute__((visibility("default"))) const zarr_netcdf_layer* zarr_private_netcdf_layer(
    [[maybe_unused]] const char* version) {
#ifdef ZARR_HAVE_NETCDF_LAYER
  if (std::string_view(version) == ZARR_VERSION_TEXT) return &zarr::core::dropin::netcdf_layer();
#endif
  return nullptr;
}

__attribute__((visibility("default"))) void zarr_private_with_array(const void* array,
                                                                    void (*use)(zarr_array*, void*),
                                                                    void* context) {
  const auto& node = *static_cast<const std::shared_ptr<zarr::core::Array>*>(array);
  zarr_array handle{node, {*node}};
  use(&handle, context);
}
