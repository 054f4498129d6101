// netCDF's three ways to clear the digits of reals that mean nothing.
#pragma once

#include <netcdf.h>

#include "netcdf/mapping/model.h"

namespace zarr::core::dropin::api {

struct Quantization {
  int mode = NC_NOQUANTIZE;
  int digits = 0;  // decimal, but binary for NC_QUANTIZE_BITROUND

  // As the variable's attributes record it.
  static Quantization of(const netcdf::Variable& variable);
  void record_in(netcdf::Variable& variable) const;

  bool suits(nc_type type) const;

  // `first` is the place of the first value among those of its call. The fill value, zero, NaN and the
  // infinities stay as they are.
  void apply(const netcdf::Variable& variable, MutableBytes values, size_t first) const;
};

}  // namespace zarr::core::dropin::api
