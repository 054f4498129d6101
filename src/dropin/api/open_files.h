// The files that are open, by libnetcdf's ids.
#pragma once

#include "dropin/api/file.h"

namespace zarr::core::dropin::api {

// Opens or creates what open_through() was asked for. Without that it creates `path` in `mode`.
int enter_file(const char* path, int mode, bool creates, int id);

// Whether the id of a file or group is one of ours.
bool is_open_store(int id);

// Runs `call` on the group that has this id, and gives the status.
int with_group(int id, FunctionRef<void(Group)> call);
// For a call that closes the file.
int end_file(int id, FunctionRef<void(Group)> call);

// The arguments of these follow from the pointer that they are assigned to.
template <auto Call, class... Arguments>
int entry(int id, Arguments... arguments) {
  return with_group(id, [&](Group group) { Call(group, arguments...); });
}

template <auto Call, class... Arguments>
int netcdf4_entry(int id, Arguments... arguments) {
  return with_group(id, [&](Group group) {
    require(!group.file.is_classic(), NC_ENOTNC4);
    Call(group, arguments...);
  });
}

// From 4.9.3 on, nc_reclaim_data() and nc_copy_data() look for a type in libnetcdf's own record of its file,
// and crash without one. This adds the next enumeration to that record.
void announce_enumeration(const File& file, size_t place);

}  // namespace zarr::core::dropin::api
