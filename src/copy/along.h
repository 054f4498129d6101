// What a part of a hierarchy takes along, so that its copy is described as well as it was.
#pragma once

#include "dataset/relations.h"

namespace zarr::core {

struct WantedPart {
  std::string top;              // the path in the source that becomes the top of the copy
  std::set<std::string> asked;  // the paths of the nodes that the caller chose
  std::string new_name = {};    // if a single array was chosen, and gets another name
  std::string base = {};        // the path of the copy in its hierarchy
  bool stays_in_hierarchy = false;
  std::set<std::string> cut_dimensions = {};
  // For a copy into another hierarchy: whether that has the array at this path already, above the copy.
  std::function<bool(const std::string&)> has_twin = {};
  // Likewise, the attributes that the groups above the copy give it.
  std::function<Json()> attributes_above = {};
};

struct TakenNode {
  std::string source_path;
  NodeRecord record;  // with the references, dimensions and records that it has in the copy
  bool is_coordinate = false;
};

// By their paths from the top of the copy. What describes the part from outside joins its top group.
std::map<std::string, TakenNode> take_along(Relations& source, const WantedPart& part);

}  // namespace zarr::core
