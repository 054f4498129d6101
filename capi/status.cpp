#include "base/barrier.h"
#include "guard.h"

namespace zarr::capi {

static_assert(static_cast<int>(Kind::invalid_argument) == ZARR_INVALID_ARGUMENT &&
              static_cast<int>(Kind::internal) == ZARR_INTERNAL);

zarr_status guard(FunctionRef<void()> body) noexcept {
  const std::optional<Kind> failure = run_behind_barrier(body);
  return failure ? static_cast<zarr_status>(*failure) : ZARR_OK;
}

}  // namespace zarr::capi

const char* zarr_last_error(void) { return zarr::core::last_error(zarr::core::AxisOrder::c); }

const char* zarr_last_error_fortran(void) { return zarr::core::last_error(zarr::core::AxisOrder::fortran); }

const char* zarr_status_name(zarr_status status) {
  constexpr const char* names[] = {
      "ZARR_OK",         "ZARR_INVALID_ARGUMENT", "ZARR_NOT_FOUND",    "ZARR_EXISTS",
      "ZARR_WRONG_KIND", "ZARR_READ_ONLY",        "ZARR_DENIED",       "ZARR_IO",
      "ZARR_CORRUPT",    "ZARR_UNSUPPORTED",      "ZARR_OUT_OF_RANGE", "ZARR_LIMIT",
      "ZARR_NO_MEMORY",  "ZARR_CANCELLED",        "ZARR_INTERNAL"};
  static_assert(std::size(names) == ZARR_INTERNAL + 1);
  return status >= 0 && status <= ZARR_INTERNAL ? names[status] : "unknown";
}
