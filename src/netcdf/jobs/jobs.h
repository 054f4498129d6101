// Opening and copying, where either side may be netCDF files. zarrctl and the C API both come in here.
#pragma once

#include "netcdf/stores.h"

namespace zarr::core::netcdf {

struct Caller {
  // Without it, a plan has the notes in its text.
  Notify notify = {};
  // How its user writes a setting such as "if_exists", for the remedy in a message.
  std::string (*spell)(std::string_view setting) = [](std::string_view key) { return std::string(key); };
  // It may change its working directory while a store is open.
  bool may_move = true;
};

// Opens the netCDF files that `url` and the settings name, only to read, or else gives open_zarr().
std::shared_ptr<Store> open_files_or(FunctionRef<std::shared_ptr<Store>()> open_zarr, const std::string& url,
                                     Mode mode, const Settings& settings, const Caller& caller = {});

// Null for a Zarr store.
inline SourceStore* files_of(const Hierarchy& hierarchy) {
  return dynamic_cast<SourceStore*>(&hierarchy.store());
}

// As describe_copy() and run_copy(). A target URL that ends in ".nc" is exported.
std::string describe_any_copy(const CopyRequest& request, const Caller& caller);
void run_any_copy(const CopyRequest& request, const Caller& caller);

}  // namespace zarr::core::netcdf
