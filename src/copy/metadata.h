// What a node's metadata files become in a copy.
#pragma once

#include "copy/request.h"

namespace zarr::core {

// What the rest of the hierarchy says of an array.
struct ArrayRole {
  bool is_coordinate = false;
  bool among_named_dimensions = false;  // a scalar cannot tell by itself that it is one of xarray's
  bool grows = false;
  bool is_rearranged = false;  // its values come from an ArrayView
};

struct CopiedArray {
  NodeRecord record;
  std::shared_ptr<const Layout> layout;
  Shape offset;        // of its first element in the source
  bool same_encoding;  // whether a stored chunk of the source would serve as it is
  std::vector<std::string> notes;
};

// netCDF's own account of dimensions and members holds only for a whole copy in format 2.
bool keeps_netcdf_account(const CopyRequest& request, const NodeRecord& record);

// `request` has its format settled. Throws Kind::invalid_argument for what does not suit the array.
CopiedArray copied_array(const CopyRequest& request, const NodeRecord& record, const ArraySnapshot& source,
                         ArrayRole role);

NodeRecord copied_group(const CopyRequest& request, const NodeRecord& record);

}  // namespace zarr::core
