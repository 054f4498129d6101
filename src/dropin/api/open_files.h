// The files that are open, by libnetcdf's ids.
#pragma once

#include "dropin/api/file.h"

namespace zarr::core::dropin::api {

// Opens or creates what open_through() was asked for. Without that it creates `path` in `mode`.
int enter_file(const char* path, int mode, bool creates, int id);

// Runs `call` on the group that has this id, and gives the status.
int with_group(int id, FunctionRef<void(Group)> call);
// For a call that closes the file.
int end_file(int id, FunctionRef<void(Group)> call);

// From 4.9.3 on, nc_reclaim_data() and nc_copy_data() look for a type in libnetcdf's own record of its file,
// and crash without one. This adds the next enumeration to that record.
void announce_enumeration(const File& file, size_t place);

}  // namespace zarr::core::dropin::api
