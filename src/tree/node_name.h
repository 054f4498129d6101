// The names that no group or array may have.
#pragma once

#include "base/key.h"

namespace zarr::core {

inline bool is_refused_node_name(std::string_view name, int format) {
  // xarray gives an array without a name this one, whatever format 3 says.
  const bool kept_by_v3 = format == 3 && name.starts_with("__") && name != "__xarray_dataarray_variable__";
  return kept_by_v3 || name.find_first_not_of('.') == std::string_view::npos || is_reserved_name(name) ||
         is_litter_name(name);
}

}  // namespace zarr::core
