#include "netcdf/mapping/to_zarr.h"

#include "dataset/dimensions.h"
#include "index/box.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "netcdf/mapping/attribute_records.h"
#include "netcdf/mapping/declared_storage.h"
#include "netcdf/mapping/encodings.h"
#include "netcdf/mapping/enumerations.h"
#include "netcdf/mapping/types.h"
#include "tree/record_names.h"

namespace zarr::core::netcdf {
namespace {

using Variables = std::vector<const Variable*>;

Variables variables_in(const Header& header, size_t group) {
  Variables variables;
  for (const Variable& variable : header.variables) {
    if (variable.group == group) variables.push_back(&variable);
  }
  std::stable_sort(variables.begin(), variables.end(),
                   [](const Variable* a, const Variable* b) { return a->id < b->id; });
  return variables;
}

// A reader would sort the variables by their names, and so the groups.
void record_member_order(const Header& header, size_t group, const Variables& variables, Records& records) {
  const auto add = [&](const std::vector<std::string>& names) {
    if (std::is_sorted(names.begin(), names.end())) return;
    for (size_t i = 0; i < names.size(); ++i) records[order_record].emplace_back(names[i], i);
  };
  std::vector<std::string> names;
  for (const Variable* variable : variables) names.push_back(variable->name());
  add(names);
  names.clear();
  for (const Node& one : header.groups) {
    if (!one.path.empty() && parent_of(one.path) == header.groups[group].path) names.push_back(one.name());
  }
  add(names);
}

void record_group_dimensions(const Header& header, size_t group, const Variables& variables,
                             Json& attributes) {
  std::vector<bool> is_used(header.dimensions.size());
  size_t used = 0;
  // A reader would number them as they are first used. Only the ids tell it which group has which.
  bool needs_ids = header.groups.size() > 1;
  for (const Variable* variable : variables) {
    for (const size_t id : variable->dimensions) {
      if (!is_used[id] && id != used++) needs_ids = true;
      is_used[id] = true;
    }
  }
  needs_ids = needs_ids || header.dimensions.size() > used + 1;

  Dimensions recorded;
  Json::List unlimited;
  Json::Object ids;
  bool one_grows = false;
  for (size_t id = 0; id < header.dimensions.size(); ++id) {
    const Dimension& dimension = header.dimensions[id];
    if (dimension.group != group) continue;
    if (needs_ids) ids.emplace_back(dimension.name, id);
    if (dimension.unlimited && !std::exchange(one_grows, true)) {
      recorded[dimension.name].grows = true;
    } else if (dimension.unlimited) {
      unlimited.emplace_back(dimension.name);
    } else if (!is_used[id]) {
      recorded[dimension.name].length = dimension.length;
    }
  }
  record_dimensions(attributes, recorded);
  if (!unlimited.empty()) attributes.set(unlimited_record, std::move(unlimited));
  if (!ids.empty()) attributes.set(dimension_ids_record, std::move(ids));
}

// A reader takes a name for the nearest dimension, or for the group's own if it has a variable of that name.
void record_outer_dimensions(const Header& header, size_t group, const Variables& variables,
                             Records& records) {
  const std::string& path = header.groups[group].path;
  if (path.empty()) return;
  const auto depth_of = [](const std::string& one) {
    return one.empty() ? 0 : 1 + std::count(one.begin(), one.end(), '/');
  };
  const auto levels_up = [&](const Dimension& dimension) -> std::optional<int64_t> {
    const std::string& owner = header.groups[dimension.group].path;
    return is_within(path, owner) ? std::optional<int64_t>(depth_of(path) - depth_of(owner)) : std::nullopt;
  };
  std::map<std::string, int64_t> nearest;
  for (const Variable* variable : variables) nearest[variable->name()] = 0;
  for (const Dimension& dimension : header.dimensions) {
    const auto levels = levels_up(dimension);
    if (!levels) continue;
    int64_t& least = nearest.try_emplace(dimension.name, *levels).first->second;
    least = std::min(least, *levels);
  }
  for (const Variable* variable : variables) {
    Json::List entry;
    bool is_hidden = false;
    for (const size_t id : variable->dimensions) {
      const auto levels = levels_up(header.dimensions[id]);
      is_hidden = is_hidden || (levels && *levels != nearest.at(header.dimensions[id].name));
      entry.emplace_back(levels.value_or(0));
    }
    if (is_hidden) records[outer_dimensions_record].emplace_back(variable->name(), std::move(entry));
  }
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
  const Variables variables = variables_in(header, group);
  Json attributes = plain_attributes(header.groups[group]);
  if (Json format = format_entry(header.format); group == 0 && !format.is_null())
    attributes.set(format_record, std::move(format));
  record_group_dimensions(header, group, variables, attributes);
  record_enumerations(header, group, variables, attributes);

  Records records;
  record_member_order(header, group, variables, records);
  record_outer_dimensions(header, group, variables, records);
  record_attributes(header.groups[group], records);
  for (const Variable* variable : variables) {
    record_attributes(*variable, records);
    if (has_default_fill(*variable) && !holds_booleans(*variable))
      records[default_fills_record].emplace_back(variable->name(), true);
    if (Json storage = storage_entry(header.format, *variable); !storage.is_null())
      records[storage_record].emplace_back(variable->name(), std::move(storage));
  }
  for (auto& [name, entries] : records) attributes.set(name, std::move(entries));
  return attributes;
}

MappedVariable map_variable(const Header& header, Variable& variable, std::optional<size_t> joined_axis) {
  MappedVariable array{{}, plain_attributes(variable)};
  ArrayMetadata& metadata = array.metadata;
  metadata.type = holds_booleans(variable) ? Type::boolean : variable.type;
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
