#include <zarr.h>

#include "base/elements/data_type.h"

using zarr::core::Type;

static_assert(static_cast<int>(Type::boolean) == ZARR_BOOL &&
              static_cast<int>(Type::structured) == ZARR_STRUCT);

size_t zarr_dtype_bytes(zarr_dtype type) {
  return type < ZARR_BOOL || type > ZARR_STRUCT ? 0 : implied_size(static_cast<Type>(type));
}
