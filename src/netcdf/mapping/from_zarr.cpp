#include "netcdf/mapping/from_zarr.h"

#include "cf/encoding.h"
#include "dataset/dimensions.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "metadata/type_names.h"
#include "netcdf/mapping/attributes.h"
#include "netcdf/mapping/types.h"
#include "tree/attributes.h"
#include "tree/record_names.h"

namespace zarr::core::netcdf {
namespace {

struct TimeUnit {
  std::string_view numpy;
  const char* name;
  int64_t factor;
  const char* resolution;  // the nearest that xarray has
};

constexpr TimeUnit numpy_time_units[] = {{"W", "days", 7, "s"},           {"D", "days", 1, "s"},
                                         {"h", "hours", 1, "s"},          {"m", "minutes", 1, "s"},
                                         {"s", "seconds", 1, "s"},        {"ms", "milliseconds", 1, "ms"},
                                         {"us", "microseconds", 1, "us"}, {"ns", "nanoseconds", 1, "ns"}};

const TimeUnit& time_unit_of(const DataType& type) {
  for (const TimeUnit& unit : numpy_time_units) {
    if (unit.numpy == type.unit) return unit;
  }
  throw BadVariable(Kind::unsupported, "netCDF has no times in the unit ",
                    quote(concat(type.unit_scale == 1 ? "" : concat(type.unit_scale), type.unit)));
}

void add_time_attributes(const DataType& type, Variable& variable) {
  const TimeUnit& unit = time_unit_of(type);
  if (type.code == Type::datetime) {
    variable.set_attribute("units", char_text, concat(unit.name, " since 1970-01-01"));
    variable.set_attribute("calendar", char_text, "proleptic_gregorian");
  } else {
    variable.set_attribute("units", char_text, unit.name);
    variable.set_attribute("dtype", char_text, concat("timedelta64[", unit.resolution, ']'));
  }
}

DataType variable_type(const DataType& type) {
  if (type.code == Type::boolean) return Type::int8;
  if (type.code == Type::float16 || type.code == Type::bfloat16) return Type::float32;
  if (type.code == Type::fixed_utf32) return Type::string;
  if (type.code == Type::fixed_bytes) return {Type::fixed_bytes, 1};
  if (type.is_time()) return Type::int64;
  if (type.is_complex() || netcdf_type(type.code)) return type.code;
  throw BadVariable(Kind::unsupported, "netCDF has no type for ", print_type_text(type));
}

// A record that does not suit the variable counts as none.
Enumeration recorded_enumeration(const Json& record, const DataType& type) {
  if (record.is_null() || !type.is_integer()) return {};
  const auto enumeration = unless_refused([&] {
    Enumeration read{attribute_string(record.at("name")), {}, record.at("values").list()};
    for (const Json& label : record.at("labels").list()) read.labels.push_back(attribute_string(label));
    return read;
  });
  const bool suits = enumeration && enumeration->labels.size() == enumeration->values.size() &&
                     attribute_elements(enumeration->values, type.code);
  return suits ? *enumeration : Enumeration();
}

Json fill_number(const ArrayMetadata& array) {
  return attribute_number(array.type.code, as_bytes(array.absent_element()).data());
}

// The value that xarray masks in the array, for the variable's _FillValue. Null if there is none.
Json masked_value(const ZarrNode& node, Variable& variable) {
  const ArrayMetadata& array = *node.array;
  if (array.type.is_time() && node.is_sparse) return INT64_MIN;
  if (!is_number(array.type)) return {};
  const Json fill = fill_number(array);
  const bool is_nan = std::isnan(fill.real());
  // Beside another missing value, NaN would only keep xarray from saving the variable again.
  // It would also keep netCDF4 from masking the default fill value.
  const bool has_other = node.attributes.find(older_missing_attribute) != nullptr || variable.is_prefilled;
  if (masks_fill_value(array, node.attributes)) return is_nan && has_other ? Json() : fill;
  // Declaring NaN masks nothing new, and spares writing the absent chunks.
  const Json* given = node.attributes.find(missing_attribute);
  if (given == nullptr) return is_nan && node.is_sparse && !has_other ? fill : Json();

  const auto element = unless_refused([&] { return parse_missing_value(only_item(*given), variable.type); });
  if (element && !given->is_null()) return attribute_value(variable.type.code, as_bytes(*element));
  variable.notes.emplace_back("its _FillValue is left out, since it is no value of its type");
  return {};
}

// All of a variable but its place and its dimensions. `records` are the attributes of its group.
void describe_variable(const ZarrNode& node, const Json& records, Variable& variable) {
  const ArrayMetadata& array = *node.array;
  variable.type = variable_type(array.type);
  variable.enumeration =
      recorded_enumeration(records.get(enumerations_record).get(variable.name()), array.type);
  variable.is_prefilled = records.get(default_fills_record).find(variable.name()) != nullptr;
  const Json masked = masked_value(node, variable);
  if (!masked.is_null()) variable.set_attribute(std::string(missing_attribute), variable.type.code, masked);
  variable.is_prefilled = variable.is_prefilled || !masked.is_null() || !array.type.is_integer();
  map_variable_attributes(node.attributes, records, variable);
  if (array.type.code == Type::boolean) variable.set_attribute("dtype", char_text, "bool");
  if (array.type.is_time()) add_time_attributes(array.type, variable);
}

// Zarr's arrays only name their axes. This finds the dimensions that the names stand for.
class HeaderBuilder {
 public:
  HeaderBuilder(const std::map<std::string, ZarrNode>& nodes, const std::string& file)
      : nodes_(nodes), file_(file) {
    for (const auto& [path, node] : nodes) {
      if (!path.empty()) members_[std::string(parent_of(path))].push_back(path);
      taken_.emplace(name_of(path));
      if (node.array != nullptr)
        taken_.insert(node.array->dimension_names.begin(), node.array->dimension_names.end());
      for (const auto& recorded : recorded_dimensions(node.attributes)) taken_.insert(recorded.first);
    }
  }

  Header build() {
    add_group("", nullptr);
    return std::move(header_);
  }

 private:
  // A name that a group records, or that its arrays use. It becomes a dimension once its length is known.
  struct Axis {
    bool unlimited = false;
    int64_t recorded_length = 0;
    std::optional<size_t> dimension = {};
    std::string first_user = {};
  };

  struct Scope {
    size_t group;
    Scope* parent;
    std::map<std::string, Axis> axes = {};
  };

  void add_group(const std::string& path, Scope* parent) {
    const Json& attributes = nodes_.at(path).attributes;
    Scope scope{header_.groups.size(), parent};
    header_.groups.emplace_back().path = path;
    map_group_attributes(attributes, header_.groups.back());
    for (const auto& [name, dimension] : recorded_dimensions(attributes))
      scope.axes[name] = {dimension.grows, dimension.length};
    for (const Json& name : items_of(attributes.get(unlimited_record))) {
      if (name.is_string()) scope.axes[name.string()].unlimited = true;
    }

    for (const std::string& member : members_[path]) {
      if (is_array(member)) add_variable(member, attributes, scope);
    }
    for (const std::string& member : members_[path]) {
      if (!is_array(member)) add_group(member, &scope);
    }
    for (auto& [name, axis] : scope.axes) {
      if (!axis.dimension) define(scope, name, axis.recorded_length);
    }
  }

  void add_variable(const std::string& path, const Json& records, Scope& scope) {
    const ZarrNode& node = nodes_.at(path);
    const ArrayMetadata& array = *node.array;
    Variable variable;
    variable.path = path;
    variable.group = scope.group;
    for (size_t axis = 0; axis < array.rank(); ++axis) {
      std::string name = array.dimension_names[axis];
      if (name.empty()) name = unused_name(concat(variable.name(), "_dim", axis), taken_);
      const int64_t length = array.shape[axis];
      const int64_t chunk = array.edges[axis][0].length;
      add_dimension(variable, scope, name, length, is_array(join_key(parent_of(path), name)));
      variable.chunks.push_back(length == 0 ? chunk : std::min(chunk, length));
    }
    // The characters of a byte string lie along one more dimension.
    if (const auto width = static_cast<int64_t>(array.type.size);
        array.type.code == Type::fixed_bytes && width > 1) {
      add_dimension(variable, scope, unused_name(concat("string", width), taken_), width, false);
      if (array.rank() > 0) variable.chunks.push_back(width);
    }
    in_context(place_of(file_, path), [&] { describe_variable(node, records, variable); });
    header_.variables.push_back(std::move(variable));
  }

  // A dimension above serves if it has the same length, unless this group has a coordinate of its own for it.
  void add_dimension(Variable& variable, Scope& scope, const std::string& name, int64_t length,
                     bool has_coordinate) {
    const auto length_of = [&](const Axis& axis) {
      return axis.dimension ? header_.dimensions[*axis.dimension].length : length;
    };
    Scope* owner = &scope;
    while (owner != nullptr && !owner->axes.contains(name)) owner = owner->parent;
    if (owner == nullptr || has_coordinate || length_of(owner->axes[name]) != length) owner = &scope;
    Axis& axis = owner->axes[name];
    if (length_of(axis) != length) {
      throw Error(Kind::unsupported, place_of(file_, header_.groups[scope.group].path), ": the dimension ",
                  quote(name), " has the length ", length_of(axis), " in ", quote(axis.first_user), " but ",
                  length, " in ", quote(variable.name()));
    }
    if (!axis.dimension) {
      define(*owner, name, length);
      axis.first_user = variable.name();
    }
    variable.dimensions.push_back(axis.dimension.value());
  }

  void define(Scope& scope, const std::string& name, int64_t length) {
    Axis& axis = scope.axes[name];
    axis.dimension = header_.dimensions.size();
    header_.dimensions.push_back({name, scope.group, length, axis.unlimited});
  }

  bool is_array(const std::string& path) const {
    return nodes_.contains(path) && nodes_.at(path).array != nullptr;
  }

  const std::map<std::string, ZarrNode>& nodes_;
  const std::string& file_;
  std::map<std::string, std::vector<std::string>> members_;  // the paths in each group
  std::set<std::string> taken_;                              // the names of nodes and dimensions
  Header header_;
};

}  // namespace

Header map_hierarchy(const std::map<std::string, ZarrNode>& nodes, const std::string& file) {
  return HeaderBuilder(nodes, file).build();
}

int64_t time_factor(const DataType& type) {
  return type.is_time() ? type.unit_scale * time_unit_of(type).factor : 1;
}

bool has_same_fill(const Variable& variable, const ArrayMetadata& array) {
  const Json* declared = variable.attributes.find(missing_attribute);
  if (declared != nullptr) return is_number(variable.type) && *declared == fill_number(array);
  return variable.is_prefilled && is_number(array.type) && array.fill &&
         array.fill == netcdf_default_fill(array.type);
}

}  // namespace zarr::core::netcdf
