// Finds the Zarr hierarchy that a folder lies in.
#pragma once

#include <optional>
#include <string>

namespace zarr::core {

// Absolute, but with its links left as they are.
std::string lexical_path(const std::string& path);

struct EnclosingNode {
  std::string node;
  std::string way_down;
};

// The outermost node above the absolute `path`, as it is spelled.
std::optional<EnclosingNode> find_enclosing_node(const std::string& path);

}  // namespace zarr::core
