// Variables that tie one dimension to others by positions: CF's ragged arrays and compression by gathering.
#pragma once

#include <span>

#include "base/json/json.h"

namespace zarr::core {

struct DimensionLink {
  std::string_view attribute;
  std::string elements;             // the dimension of the values, such as "obs"
  std::vector<std::string> owners;  // those that the values belong to, such as "station"

  // Whether the link becomes untrue if positions of this dimension come or go.
  bool counts(std::string_view dimension) const;
};

// Empty unless the variable has "sample_dimension", "instance_dimension" or "compress".
std::optional<DimensionLink> dimension_link(const Json& attributes, std::span<const std::string> dimensions);

// As `"row_size" ties "obs" to "station" by its attribute "sample_dimension"`.
std::string link_text(std::string_view variable, const DimensionLink& link);

}  // namespace zarr::core
