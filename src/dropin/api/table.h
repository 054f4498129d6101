// The table of functions through which libnetcdf reaches a store.
#pragma once

#include <netcdf.h>
// It needs the declarations of netcdf.h.
#include <netcdf_dispatch.h>

#include <memory>
#include <string>

#include "base/function_ref.h"

namespace zarr::core::dropin {

class Ranks;

// What a program has asked of nc_open() or nc_create().
struct OpenRequest {
  std::string url;
  int mode = 0;  // as it was given, and for a creation with the bits of netCDF's default format
  bool creates = false;
  std::shared_ptr<Ranks> ranks = nullptr;  // for nc_open_par() and nc_create_par()
};

// For nc_def_user_format(NC_UDF1).
NC_Dispatch& dispatch_table();

// libnetcdf inspects a path that it opens, but not one that it creates. So both enter the table through
// nc_create(), which `enter` must call on this thread. Returns its status.
int open_through(const OpenRequest& request, FunctionRef<int()> enter);

// A libnetcdf that was built without zstd does nothing in nc_def_var_zstandard() and nc_inq_var_zstandard().
// So the last two stand in for those, if the first says that a file or group is a store's.
bool is_open_store(int id);
int define_zstd(int id, int variable, int level);
int inquire_zstd(int id, int variable, int* is_used, int* level);

// libzarr's words for this thread's last failure, if the store caused it and it had this status. Else null.
const char* message_for(int status);

}  // namespace zarr::core::dropin
