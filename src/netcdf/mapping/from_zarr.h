// Zarr's groups and arrays as those of a netCDF-4 file, by xarray's conventions.
#pragma once

#include "metadata/array_metadata.h"
#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

struct ZarrNode {
  Json attributes = Json::Object();
  const ArrayMetadata* array = nullptr;  // without shards; null for a group
  bool is_sparse = false;                // some of its chunks are not stored
};

enum class Purpose {
  export_file,  // a new file, which must mask what xarray masks in the store
  open,         // the store itself, as a netCDF program sees it
};

// `nodes` are by their paths, with the root and all other groups. `file` is the name that messages use.
// An export throws BadVariable for a type that netCDF cannot hold. An opening leaves that array out, and
// shows a complex one as reals with a last dimension of 2. The variables are in the order of their groups and
// ids.
Header map_hierarchy(const std::map<std::string, ZarrNode>& nodes, const std::string& file,
                     Purpose purpose = Purpose::export_file);

// What an array's times must be multiplied by, to be in the units of its variable. 1 for other types.
int64_t time_factor(const DataType& type);

// Multiplies int64 times by that, but for NaT. Throws Kind::out_of_range.
void scale_times(MutableBytes times, int64_t factor);

// Whether a chunk that is never written to the variable reads as an absent chunk of its array does.
bool has_same_fill(const Variable& variable, const ArrayMetadata& array);

}  // namespace zarr::core::netcdf
