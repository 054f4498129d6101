// netCDF4 masks netCDF's default fill value, such as 65535, unless a variable has another _FillValue. This
// finds one for a variable in which the default turns out to be a real value.
#pragma once

#include "netcdf/header.h"

namespace zarr::core::netcdf {

class SpareFill {
 public:
  explicit SpareFill(const Variable& variable);

  void note_written(Bytes elements);
  // After all values are written. Returns a note for the user, or "".
  std::string declare(VariableId id) const;

 private:
  DataType type_;
  uint64_t default_ = 0;
  // For the values that differ from the default in their lowest 16 bits alone. Empty if nothing is to do.
  std::vector<bool> is_used_;
};

}  // namespace zarr::core::netcdf
