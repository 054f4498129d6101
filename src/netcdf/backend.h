// What the two custom stores share.
#pragma once

#include "cli/handles.h"

namespace zarrctl::netcdf {

using Backend = std::unique_ptr<zarr_backend, Releaser<zarr_backend_free>>;

// Runs the body of a callback, which must not throw.
template <class Body>
zarr_status answer(zarr_call* call, Body body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    return ZARR_NO_MEMORY;
  } catch (const std::exception& error) {
    zarr_call_set_message(call, error.what());
    return ZARR_IO;
  }
}

}  // namespace zarrctl::netcdf
