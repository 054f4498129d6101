// The barrier between the core, which throws, and C.
#pragma once

#include <zarr.h>

#include "base/error.h"
#include "base/function_ref.h"

namespace zarr::capi {

using namespace core;

// Runs `body`, and turns its exception into a status and the message for zarr_last_error().
zarr_status guard(FunctionRef<void()> body) noexcept;

}  // namespace zarr::capi
