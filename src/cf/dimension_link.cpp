#include "cf/dimension_link.h"

#include <algorithm>

#include "cf/axis_role.h"

namespace zarr::core {

bool DimensionLink::counts(std::string_view dimension) const {
  return std::find(owners.begin(), owners.end(), dimension) != owners.end() ||
         (attribute == "sample_dimension" && dimension == elements);
}

std::optional<DimensionLink> dimension_link(const Json& attributes, std::span<const std::string> dimensions) {
  if (dimensions.size() != 1 || dimensions[0].empty()) return std::nullopt;
  for (const std::string_view attribute : {"sample_dimension", "instance_dimension", "compress"}) {
    const std::string text = attribute_text(attributes, attribute);
    std::vector<std::string> named;
    for (const std::string_view name : split(text, ' ')) {
      if (!name.empty()) named.emplace_back(name);
    }
    if (named.empty()) continue;
    if (attribute == "sample_dimension") return DimensionLink{attribute, named[0], {dimensions[0]}};
    return DimensionLink{attribute, dimensions[0], std::move(named)};
  }
  return std::nullopt;
}

std::string link_text(std::string_view variable, const DimensionLink& link) {
  return concat(quote(variable), " ties ", quote(link.elements), " to ", quote(join(link.owners, ", ")),
                " by its attribute ", quote(link.attribute));
}

}  // namespace zarr::core
