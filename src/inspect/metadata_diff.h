// How the metadata of two nodes differs in meaning, however it is spelled.
#pragma once

#include "chunks/layout.h"
#include "tree/catalog.h"

namespace zarr::core {

struct DescribedNode {
  const NodeRecord& record;
  const Layout* layout;  // null for a group
};

// Whether xarray finds the dimensions of an array.
bool has_dimension_names(const DescribedNode& array);

// Without a fill value that masks nothing.
std::vector<std::string> meant_missing_values(const DescribedNode& array);

struct MetadataDifference {
  enum class Aspect { meaning, attribute, encoding };

  Aspect aspect;
  std::string what;  // such as "shape", or the attribute's name
  std::optional<std::string> first;
  std::optional<std::string> second;
};

// The nodes are of one kind. What xarray keeps in other places in each format is compared as what it means.
std::vector<MetadataDifference> diff_metadata(const DescribedNode& first, const DescribedNode& second);

}  // namespace zarr::core
