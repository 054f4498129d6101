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

// libzarr's words for this thread's last failure, if the store caused it and it had this status. Else null.
const char* message_for(int status);

}  // namespace zarr::core::dropin
