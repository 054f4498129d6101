// Checks the lengths and names that a caller chooses for a copy. All throw Kind::invalid_argument.
#pragma once

#include "copy/request.h"
#include "tree/builder.h"

namespace zarr::core {

inline const std::string& checked_dimension(const std::string& name) {
  if (name.empty()) throw Error(Kind::invalid_argument, "a dimension's name is empty");
  return name;
}

// For chunks or shards.
inline void choose_length(ByAxis<int64_t>& lengths, const std::string& dimension, int64_t length) {
  lengths.named[dimension] =
      in_context(quote(checked_dimension(dimension)), [&] { return checked_lengths({length}, 1)[0]; });
}

inline void choose_variable(CopyRequest& request, std::string_view name) {
  request.variables.push_back(normal_path(name));
  if (request.variables.back().empty()) throw Error(Kind::invalid_argument, "a variable's name is empty");
}

}  // namespace zarr::core
