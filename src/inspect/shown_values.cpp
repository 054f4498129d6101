#include "inspect/shown_values.h"

#include "copy/cuts.h"
#include "metadata/element_json.h"

namespace zarr::core {

Encoding encoding_as_shown(const DescribedNode& array, const VariableRole& role) {
  ArrayMetadata metadata = array.layout->metadata;
  const Json& attributes = array.record.attributes;
  // Writers of plain arrays give them the fill value 0 unasked, but any other on purpose.
  if (metadata.fill == zero_element(metadata.type)) metadata.missing = meant_missing_values(array);
  Encoding encoding = Encoding::of(metadata, attributes, role);
  encoding.packing = Packing::of(metadata, attributes);
  // xarray stores not-a-time as the lowest int64, and does not say so.
  const Json& meant = attributes.get("dtype");
  const bool is_duration = meant.is_string() && meant.string().starts_with("timedelta64");
  if (metadata.type.code == Type::int64 &&
      (is_duration || TimeCode::describes(metadata.type, with_inherited(attributes, role.bounded))))
    encoding.packing.missing.push_back(missing_element(Type::datetime).value());
  return encoding;
}

VariableRole role_in_group(Array& array) {
  const auto layout = array.layout();
  const ArrayMetadata& metadata = layout->metadata;
  // Only times need what bounds inherit, and those have two ends.
  if (array.path().empty() || metadata.rank() == 0 || metadata.shape.back() != 2 ||
      metadata.dimension_names.back().empty())
    return {};
  const std::string group(parent_of(array.path()));
  std::vector<NamedVariable> variables{{array.path(), *array.attributes(), metadata.dimension_names}};
  const auto role_beside = [&](const std::vector<std::shared_ptr<Variable>>& others) {
    for (const auto& other : others) {
      if (other) variables.push_back({other->path(), *other->attributes(), other->dimensions()});
    }
    return roles_among(variables).at(array.path());
  };
  const auto index = unless_refused(
      [&] { return find_index_coordinate(array.shared_hierarchy(), group, metadata.dimension_names[0]); });
  const VariableRole role = role_beside({index.value_or(nullptr)});
  return role.bounded.is_null() ? role_beside(readable_arrays_in(array.shared_hierarchy(), group)) : role;
}

}  // namespace zarr::core
