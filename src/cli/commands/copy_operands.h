// Tells which operands of "copy" are netCDF files. It needs no libnetcdf.
#pragma once

#include "cli/command.h"

namespace zarrctl {

// Local paths.
struct Files {
  Words sources;       // empty if the source is a store
  std::string target;  // empty if the target is a store
};

// Sources are known by their content, and the target by its name. Expands patterns such as "*.nc".
Files files_among(const Words& operands);

// Throws if `operand` is a netCDF file, for the commands that read only stores.
void refuse_as_store(const std::string& operand);

}  // namespace zarrctl
