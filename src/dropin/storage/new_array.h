// The array that holds a netCDF variable. The mapping gives its meaning, and this its chunks and codecs.
#pragma once

#include "dataset/schema.h"
#include "netcdf/mapping/model.h"
#include "tree/hierarchy.h"

namespace zarr::core::dropin {

struct NewArray {
  int format;
  Shape shape;
  std::optional<size_t> record_axis;
  Compression overrides;
  bool must_be_exact;  // so it gets no codec that loses precision
  Shape first_write;   // the count of the write that it is created for, if there is one
};

NodeRecord describe_array(const Hierarchy& hierarchy, netcdf::Header& header, size_t variable,
                          const NewArray& wanted);

// In their stored form, for an array of this type and format, but without the names of its dimensions.
Json array_attributes(netcdf::Header& header, size_t variable, const DataType& type, int format);

// Its fill value. Where that is not what netCDF fills in, the caller must write that.
std::optional<std::string> array_fill(const netcdf::Variable& variable, const DataType& type, int format);

}  // namespace zarr::core::dropin
