#include "netcdf/mapping/encodings.h"

#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "netcdf/mapping/attributes.h"
#include "netcdf/mapping/types.h"
#include "tree/attributes.h"

namespace zarr::core::netcdf {
namespace {

Encoding encoding_of(const Variable& variable, const VariableRole& role) {
  ArrayMetadata array;
  array.type = variable.type;
  array.missing = find_missing_values(array, variable.attributes);
  if (has_default_fill(variable)) array.fill = netcdf_default_fill(variable.type);
  const auto type_of = [&](const char* name) {
    return variable.attributes.find(name) != nullptr ? std::optional(variable.attribute_types.at(name))
                                                     : std::nullopt;
  };
  return Encoding::of(array, variable.attributes, role, {type_of("scale_factor"), type_of("add_offset")});
}

Json number_as(Type type, const Number& number) {
  Byte element[sizeof(double)];
  number.store(type, element);
  return attribute_number(type, element);
}

// A range that `from` does not use is already in unpacked values, unless it counts times.
void describe_valid_range(Variable& variable, const Encoding& from, const Encoding& to) {
  if (!from.valid_min && !from.valid_max && !from.time) return;
  const bool was_pair = variable.attributes.find("valid_range") != nullptr;
  for (const char* name : {"valid_min", "valid_max", "valid_range"}) erase_attribute(variable, name);
  const Type type = to.type().code;
  if (was_pair && to.valid_min && to.valid_max)
    return variable.set_attribute("valid_range", type,
                                  Json::List{number_as(type, *to.valid_min), number_as(type, *to.valid_max)});
  if (to.valid_min) variable.set_attribute("valid_min", type, number_as(type, *to.valid_min));
  if (to.valid_max) variable.set_attribute("valid_max", type, number_as(type, *to.valid_max));
}

// CF wants it unpacked, but some writers give it in the packed type.
void describe_actual_range(Variable& variable, const Encoding& from, const Encoding& to) {
  if (from.time) erase_attribute(variable, "actual_range");
  const Json* range = variable.attributes.find("actual_range");
  if (range == nullptr || !variable.type.is_integer() ||
      variable.attribute_types.at("actual_range") != variable.type.code)
    return;
  auto limits = from.decode(as_bytes(attribute_elements(*range, variable.type.code).value_or("")));
  if (from.packing.scale < 0) std::reverse(limits.begin(), limits.end());
  Json::List items;
  for (const Number& limit : limits) items.push_back(number_as(to.type().code, limit));
  variable.set_attribute("actual_range", to.type().code, only_item(items));
}

}  // namespace

bool has_default_fill(const Variable& variable) {
  return is_number(variable.type) && variable.attributes.find(missing_attribute) == nullptr &&
         (variable.is_prefilled || variable.type.size > 1);
}

std::string fill_element(const Variable& variable) {
  const DataType& type = variable.type;
  const std::string name(missing_attribute);
  const Json& given = variable.attributes.get(name);
  if (!type.is_text())
    return as_element(given, type).value_or(netcdf_default_fill(type).value_or(zero_element(type)));
  std::string text;
  if (given.is_string()) {
    text = variable.attribute_types.at(name) == Type::string ? attribute_strings(variable, name).at(0)
                                                             : attribute_elements(variable, name);
  }
  if (!type.is_variable()) text.resize(type.size);
  return text;
}

std::vector<VariableRole> roles_of(const Header& header) {
  std::vector<NamedVariable> named;
  for (const Variable& variable : header.variables) {
    named.push_back({variable.path, variable.attributes, {}});
    for (const size_t dimension : variable.dimensions)
      named.back().dimensions.push_back(header.dimensions[dimension].name);
  }
  auto by_path = roles_among(named);
  std::vector<VariableRole> roles;
  roles.reserve(named.size());
  for (const NamedVariable& variable : named) roles.push_back(by_path[variable.path]);
  return roles;
}

std::vector<Encoding> encodings_of(const Header& header) {
  const std::vector<VariableRole> roles = roles_of(header);
  std::vector<Encoding> encodings;
  encodings.reserve(roles.size());
  for (size_t i = 0; i < roles.size(); ++i) encodings.push_back(encoding_of(header.variables[i], roles[i]));
  return encodings;
}

void describe_as(Variable& variable, const Encoding& from, const Encoding& to) {
  describe_valid_range(variable, from, to);
  describe_actual_range(variable, from, to);
  for (const char* name : {"_FillValue", "missing_value", "_Unsigned"}) erase_attribute(variable, name);
  for (const char* name : {"scale_factor", "add_offset"}) {
    if (from.is_packed) erase_attribute(variable, name);
  }
  if (to.time && variable.attributes.find("units") != nullptr)
    variable.set_attribute("units", variable.attribute_types.at("units"), to.units);
  const Type type = to.type().code;
  for (const char* name : {"flag_values", "flag_masks"}) {
    const bool follows = variable.attributes.find(name) != nullptr &&
                         variable.attribute_types.at(name) == variable.type.code &&
                         attribute_elements(variable.attributes.get(name), type);
    if (follows) variable.set_attribute(name, type, variable.attributes.get(name));
  }
  variable.type = type;
  variable.enumeration = {};
  if (!to.packing.missing.empty() || (to.type().is_real() && !to.time)) {
    variable.set_attribute(std::string(missing_attribute), type,
                           attribute_value(type, as_bytes(to.missing_mark().value_or(""))));
  }
}

}  // namespace zarr::core::netcdf
