// The barrier between the core, which throws, and the program that calls it.
#pragma once

#include <optional>

#include "base/error.h"
#include "base/function_ref.h"

namespace zarr::core {

// Runs `body` in the default floating-point environment. If it throws, that becomes this thread's last error,
// and its kind is returned.
std::optional<Kind> run_behind_barrier(FunctionRef<void()> body) noexcept;

// Empty if this thread has had none.
const char* last_error(AxisOrder order) noexcept;

}  // namespace zarr::core
