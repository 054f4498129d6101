// Filling memory that the system has yet to back with pages, which can cost more than decoding.
#pragma once

#include "base/threads/parallel.h"

namespace zarr::core {

// Runs `fill`, which writes all or most of `memory`, on any thread of the team. Memory that has been used
// before is left as it is.
void fill_fresh(MutableBytes memory, Team& team, FunctionRef<void()> fill);

// For a `fill` that must stay on this thread.
void prepare_fresh(MutableBytes memory);

}  // namespace zarr::core
