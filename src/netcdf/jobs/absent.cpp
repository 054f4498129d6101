// What is left of the netCDF stores in a build without libnetcdf.
#ifndef ZARR_HAVE_NETCDF
#include "netcdf/jobs/file_names.h"
#include "netcdf/stores.h"

namespace zarr::core::netcdf {

std::shared_ptr<SourceStore> open_source(const SourceFiles& files) {
  require_built(files.paths.at(0));
  return nullptr;
}

std::shared_ptr<TargetStore> create_target(const TargetFile& file, CopyRequest&, const Notify&) {
  require_built(file.path);
  return nullptr;
}

}  // namespace zarr::core::netcdf
#endif
