#include "netcdf/mapping/to_zarr.h"

#include "dataset/dimensions.h"
#include "index/box.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "metadata/v2.h"
#include "netcdf/mapping/attributes.h"
#include "netcdf/mapping/encodings.h"
#include "netcdf/mapping/types.h"
#include "tree/record_names.h"

namespace zarr::core::netcdf {
namespace {

// xarray stores booleans as bytes, with the attribute dtype = "bool".
bool holds_booleans(const Variable& variable) {
  return variable.type.code == Type::int8 && variable.text("dtype") == "bool" &&
         variable.attributes.find(missing_attribute) == nullptr;
}

// xarray cannot open strings with a _FillValue in format 3, but masks them by missing_value.
bool moves_string_fill(const Variable& variable) {
  return variable.type.is_variable() && variable.attributes.get(missing_attribute).is_string() &&
         variable.attributes.find(older_missing_attribute) == nullptr;
}

// An export gives the other attributes their types back without being told.
void record_attribute_types(const Node& node, const std::string& owner, const DataType& element,
                            Json::Object& record) {
  for (const auto& [name, value] : node.attributes.object()) {
    const Type type = node.attribute_types.at(name);
    if (name != missing_attribute && type != char_text &&
        type != choose_attribute_type(name, value, {}, element))
      record.emplace_back(concat(owner, '/', name), DataType(type).name());
  }
}

void record_group_dimensions(const Header& header, size_t group, Json& attributes) {
  Dimensions recorded;
  Json::List unlimited;
  for (size_t i = 0; i < header.dimensions.size(); ++i) {
    const Dimension& dimension = header.dimensions[i];
    if (dimension.group != group) continue;
    const auto uses_it = [&](const Variable& variable) {
      return variable.group == group &&
             std::count(variable.dimensions.begin(), variable.dimensions.end(), i) > 0;
    };
    if (dimension.unlimited && growing_among(recorded).empty()) {
      recorded[dimension.name].grows = true;
    } else if (dimension.unlimited) {
      unlimited.emplace_back(dimension.name);
    } else if (std::none_of(header.variables.begin(), header.variables.end(), uses_it)) {
      recorded[dimension.name].length = dimension.length;
    }
  }
  record_dimensions(attributes, recorded);
  if (!unlimited.empty()) attributes.set(unlimited_record, unlimited);
}

// Sets the fill value, and adds the attribute by which xarray masks it.
void map_fill_value(Variable& variable, MappedVariable& array) {
  const DataType& type = array.metadata.type;
  array.metadata.fill = missing_element(type).value_or(zero_element(type));
  if (type.is_integer() && has_default_fill(variable)) array.metadata.fill = netcdf_default_fill(type);
  const Json& given = variable.attributes.get(missing_attribute);
  if (given.is_null() || (type.code == Type::fixed_bytes && given == "")) return;
  if (const auto element = as_element(given, type)) {
    array.metadata.fill = element;
    array.attributes.set(missing_attribute, print_missing_value(*element, type));
  } else if (moves_string_fill(variable)) {
    array.metadata.fill = given.string();
    array.attributes.set(older_missing_attribute, given);
  } else {
    variable.notes.push_back(
        concat("its _FillValue ", given.compact(), " is left out, since Zarr has none such for its type"));
  }
}

// Multiplies the chunks, along the last axes first, up to a few MiB.
void grow_chunks(Shape& chunks, const Shape& shape, int64_t element_bytes) {
  constexpr int64_t wanted_bytes = 4 << 20;
  for (size_t axis = chunks.size(); axis-- > 0;) {
    if (shape[axis] == 0) continue;
    const int64_t factor =
        std::max<int64_t>(capped(wanted_bytes / (element_bytes * size_of_shape(chunks))), 1);
    const int64_t count = divide_up(shape[axis], chunks[axis]);
    // The pieces are of even length, so that the last is not a sliver.
    const int64_t pieces = divide_up(count, factor);
    chunks[axis] = std::min(shape[axis], chunks[axis] * divide_up(count, pieces));
    if (pieces > 1) return;
  }
}

Shape choose_chunks(const Header& header, const Variable& variable, std::optional<size_t> joined_axis) {
  constexpr int64_t usual_string_bytes = 128;  // with all that holds one in memory
  const int64_t width =
      variable.type.is_variable() ? usual_string_bytes : static_cast<int64_t>(variable.type.size);
  const Shape shape = header.shape_of(variable);
  Shape chunks = variable.chunks;
  chunks.resize(shape.size(), 1);
  bool is_one_record = false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    chunks[axis] = std::clamp<int64_t>(chunks[axis], 1, shape[axis] == 0 ? INT32_MAX : shape[axis]);
    const bool has_records = header.dimensions[variable.dimensions[axis]].unlimited || axis == joined_axis;
    is_one_record = is_one_record || (has_records && chunks[axis] == 1);
  }
  const bool are_small = element_count(chunks) < (64 << 10) / width;
  const bool are_many = size_of_shape(Grid::regular(chunks).counts(shape)) > 100;
  if (variable.chunks.empty() || (are_small && (is_one_record || are_many)))
    grow_chunks(chunks, shape, width);
  return chunks;
}

}  // namespace

Json group_attributes(const Header& header, size_t group) {
  Json attributes = Json::Object();
  for (const auto& [name, value] : header.groups[group].attributes.object()) {
    if (!is_group_record(name)) attributes.set(name, value);
  }
  Json::Object types;
  Json::Object digits;
  Json::Object enumerations;
  Json::Object default_fills;
  record_attribute_types(header.groups[group], "", {}, types);
  for (const Variable& variable : header.variables) {
    if (variable.group != group) continue;
    record_attribute_types(variable, variable.name(), variable.type, types);
    if (moves_string_fill(variable))
      types.emplace_back(concat(variable.name(), '/', missing_attribute), "string");
    if (has_default_fill(variable) && !holds_booleans(variable))
      default_fills.emplace_back(variable.name(), true);
    if (const Json* found = variable.attributes.find(digits_attribute))
      digits.emplace_back(variable.name(), *found);
    if (const auto& [name, labels, values] = variable.enumeration; !name.empty()) {
      enumerations.emplace_back(
          variable.name(),
          Json::Object{{"name", name}, {"labels", Json::list_of(labels)}, {"values", values}});
    }
  }
  record_group_dimensions(header, group, attributes);
  if (!types.empty()) attributes.set(attribute_types_record, types);
  if (!default_fills.empty()) attributes.set(default_fills_record, default_fills);
  if (!digits.empty()) attributes.set(digits_record, digits);
  if (!enumerations.empty()) attributes.set(enumerations_record, enumerations);
  return attributes;
}

MappedVariable map_variable(const Header& header, Variable& variable, std::optional<size_t> joined_axis) {
  MappedVariable array{{}, variable.attributes};
  for (const std::string_view name : {missing_attribute, v2_dimensions_attribute, {digits_attribute}})
    array.attributes.erase(name);

  ArrayMetadata& metadata = array.metadata;
  metadata.type = variable.type;
  if (holds_booleans(variable)) {
    metadata.type = Type::boolean;
    array.attributes.erase("dtype");
  }
  metadata.shape = header.shape_of(variable);
  for (const size_t dimension : variable.dimensions)
    metadata.dimension_names.push_back(header.dimensions[dimension].name);
  for (const int64_t length : choose_chunks(header, variable, joined_axis))
    metadata.edges.push_back({{length, 1}});
  metadata.codecs = {variable.type.is_variable() ? CodecSpec{"vlen-utf8"}
                                                 : CodecSpec{"bytes", Json::Object{{"endian", "little"}}}};
  map_fill_value(variable, array);
  return array;
}

}  // namespace zarr::core::netcdf
