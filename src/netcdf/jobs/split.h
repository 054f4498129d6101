// Shares an export among files: one for each variable, each year, or both.
#pragma once

#include "copy/request.h"

namespace zarr::core::netcdf {

struct ExportedFile {
  std::string path;
  CopyRequest request;
  long double bytes = 0;  // of its values, if the export is split
};

// `path` may hold {variable} and {year}, which split as the request's own setting does. Changes nothing.
std::vector<ExportedFile> split_export(const CopyRequest& request, const std::string& path);

}  // namespace zarr::core::netcdf
