// netCDF's rules for a file that several ranks have open.
#pragma once

#include "dropin/api/file.h"
#include "index/query.h"

namespace zarr::core::dropin::api {

// Runs `check`, and fails on all ranks if it does on any. Without ranks it only runs it.
void check_together(Ranks* ranks, FunctionRef<void()> check);

// Runs a call that writes or reads a variable. If its access is collective, it ends alike on all ranks.
void access_variable(Group group, int id, core::Direction direction, FunctionRef<void()> call);

// netCDF-4 lets only a collective write lengthen a dimension.
void require_room_unless_collective(const File& file, const OpenVariable& open, const Slab& slab);

}  // namespace zarr::core::dropin::api
