#include "netcdf/mapping/from_zarr.h"

#include <numeric>

#include "cf/encoding.h"
#include "dataset/dimensions.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "metadata/type_names.h"
#include "netcdf/mapping/attribute_records.h"
#include "netcdf/mapping/declared_storage.h"
#include "netcdf/mapping/enumerations.h"
#include "netcdf/mapping/order.h"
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

// With those by which xarray knows a type that netCDF lacks.
Json with_type_attributes(Json attributes, const DataType& type) {
  if (type.code == Type::boolean) attributes.set("dtype", "bool");
  if (!type.is_time()) return attributes;
  const TimeUnit& unit = time_unit_of(type);
  if (type.code == Type::datetime) {
    attributes.set("units", concat(unit.name, " since 1970-01-01"));
    attributes.set("calendar", "proleptic_gregorian");
  } else {
    attributes.set("units", unit.name);
    attributes.set("dtype", concat("timedelta64[", unit.resolution, ']'));
  }
  return attributes;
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

  const auto element =
      unless_refused([&] { return parse_missing_value(only_item(*given), variable.type, node.attributes); });
  if (element && !given->is_null()) return attribute_value(variable.type.code, as_bytes(*element));
  variable.notes.emplace_back("its _FillValue is left out, since it is no value of its type");
  return {};
}

// The _FillValue that a program sees. `has_none` is what the records say, since format 2 has a fill value
// whether or not the variable had one.
Json declared_fill(const ZarrNode& node, const DataType& type, bool has_none) {
  const ArrayMetadata& array = *node.array;
  if (!is_number(array.type)) return {};
  const Json& given = node.attributes.get(missing_attribute);
  if (masks_fill_value(array, node.attributes)) {
    const Json fill = fill_number(array);
    const bool is_implied = std::isnan(fill.real()) || array.fill == netcdf_default_fill(array.type);
    return given.is_null() && has_none && is_implied ? Json() : fill;
  }
  if (given.is_null()) return {};
  const auto element =
      unless_refused([&] { return parse_missing_value(only_item(given), type, node.attributes); });
  return element ? attribute_value(type.code, as_bytes(*element)) : Json();
}

// The type and attributes of a variable. `records` are the attributes of its group.
Variable describe_variable(const std::string& path, const ZarrNode& node, const Json& records,
                           Purpose purpose) {
  const ArrayMetadata& array = *node.array;
  const bool opens = purpose == Purpose::open;
  Variable variable;
  variable.path = path;
  variable.type = variable_type(opens ? array.type.component() : array.type);
  const bool has_default = records.get(default_fills_record).find(variable.name()) != nullptr;
  variable.is_prefilled = has_default;
  const Json fill = opens ? declared_fill(node, variable.type, has_default) : masked_value(node, variable);
  if (!fill.is_null()) variable.set_attribute(std::string(missing_attribute), variable.type.code, fill);
  // netCDF4 masks the default fill value of a byte only if filling is on, and of other types always.
  variable.is_prefilled =
      has_default || !fill.is_null() || !array.type.is_integer() || (opens && array.type.size > 1);
  map_variable_attributes(with_type_attributes(node.attributes, array.type), records, variable);
  restore_missing_value(array, records, variable);
  if (opens) restore_fill_attribute(records, variable);
  return variable;
}

// Zarr's arrays only name their axes. This finds the dimensions that the names stand for.
class HeaderBuilder {
 public:
  HeaderBuilder(const std::map<std::string, ZarrNode>& nodes, const std::string& file, Purpose purpose)
      : nodes_(nodes), file_(file), purpose_(purpose) {
    for (const auto& [path, node] : nodes) {
      if (!path.empty()) members_[std::string(parent_of(path))].push_back(path);
      lengths_[std::string(name_of(path))].insert(
          node.array != nullptr && node.array->rank() == 1 ? node.array->shape[0] : -1);
      for (size_t axis = 0; node.array != nullptr && axis < node.array->rank(); ++axis)
        lengths_[node.array->dimension_names[axis]].insert(node.array->shape[axis]);
      for (const auto& [name, dimension] : recorded_dimensions(node.attributes))
        lengths_[name].insert(dimension.grows ? -1 : dimension.length);
    }
  }

  Header build() {
    add_group("", nullptr);
    number_dimensions();
    if (purpose_ == Purpose::open) {
      header_.format = recorded_format(records_of(0).get(format_record), header_);
      for (Variable& variable : header_.variables) {
        restore_storage(header_, *nodes_.at(variable.path).array,
                        records_of(variable.group).get(storage_record).get(variable.name()), variable);
      }
    }
    return std::move(header_);
  }

 private:
  // A name that a group records, or that its arrays use. It becomes a dimension once its length is known.
  struct Axis {
    bool unlimited = false;
    std::optional<int64_t> recorded_length = {};
    std::optional<size_t> dimension = {};
    std::string first_user = {};
  };

  struct Scope {
    size_t group;
    Scope* parent;
    std::map<std::string, Axis> axes = {};
  };

  const Json& records_of(size_t group) const { return nodes_.at(header_.groups[group].path).attributes; }

  void add_group(const std::string& path, Scope* parent) {
    const Json& attributes = nodes_.at(path).attributes;
    Scope scope{header_.groups.size(), parent, recorded_axes(attributes)};
    header_.groups.emplace_back().path = path;
    map_group_attributes(attributes, header_.groups.back());

    std::vector<std::string> arrays;
    std::vector<std::string> groups;
    std::set<std::string> names;
    for (const std::string& member : members_[path]) {
      (find_array(member) != nullptr ? arrays : groups).push_back(member);
      names.emplace(name_of(member));
    }
    for (auto* paths : {&arrays, &groups})
      arrange(*paths, [&](const std::string& one) { return attributes.get(order_record).get(name_of(one)); });

    const size_t first = header_.variables.size();
    for (const std::string& member : arrays) add_variable(member, header_.variables.size() - first, scope);
    restore_enumerations(header_, scope.group, std::span(header_.variables).subspan(first), attributes,
                         std::move(names));
    for (const std::string& member : groups) add_group(member, &scope);
    for (auto& [name, axis] : scope.axes) {
      if (!axis.dimension && (axis.unlimited || axis.recorded_length))
        define(scope, name, axis.recorded_length.value_or(0));
    }
  }

  static std::map<std::string, Axis> recorded_axes(const Json& attributes) {
    std::map<std::string, Axis> axes;
    for (const auto& [name, dimension] : recorded_dimensions(attributes))
      axes[name] = {dimension.grows, dimension.length};
    for (const Json& name : items_of(attributes.get(unlimited_record))) {
      if (name.is_string()) axes[name.string()].unlimited = true;
    }
    if (const Json& ids = attributes.get(dimension_ids_record); ids.is_object()) {
      for (const auto& entry : ids.object()) axes.try_emplace(entry.first);
    }
    return axes;
  }

  void add_variable(const std::string& path, size_t id, Scope& scope) {
    const ZarrNode& node = nodes_.at(path);
    const ArrayMetadata& array = *node.array;
    const Json& records = records_of(scope.group);
    const auto describe = [&] { return describe_variable(path, node, records, purpose_); };
    std::optional<Variable> described = purpose_ == Purpose::open
                                            ? unless_refused(describe, Kind::unsupported)
                                            : in_context(place_of(file_, path), describe);
    if (!described) return;
    Variable& variable = *described;
    variable.group = scope.group;
    variable.id = static_cast<int>(id);
    const auto levels = items_of(records.get(outer_dimensions_record).get(variable.name()));
    for (size_t axis = 0; axis < array.rank(); ++axis) {
      const int64_t length = array.shape[axis];
      const int64_t chunk = array.edges[axis][0].length;
      std::string name = array.dimension_names[axis];
      if (name.empty()) name = make_up_name(concat(variable.name(), "_dim", axis), length);
      add_dimension(variable, scope, name, length, levels.size() == array.rank() ? levels[axis] : Json());
      variable.chunks.push_back(length == 0 ? chunk : std::min(chunk, length));
    }
    // The characters of a byte string lie along one more dimension, and so may the parts of a number.
    const auto parts = static_cast<int64_t>(array.type.size / variable.type.size);
    if (parts > 1 && (array.type.code == Type::fixed_bytes || array.type.is_complex())) {
      const std::string name = array.type.is_complex() ? "complex" : concat("string", parts);
      add_dimension(variable, scope, make_up_name(name, parts), parts, {});
      if (array.rank() > 0) variable.chunks.push_back(parts);
    }
    header_.variables.push_back(std::move(variable));
  }

  // The user's own names come first. But a program may have defined variables along a made-up dimension.
  std::string make_up_name(std::string wanted, int64_t length) const {
    const auto is_free = [&] {
      const auto found = lengths_.find(wanted);
      return found == lengths_.end() || (purpose_ == Purpose::open && found->second == std::set{length});
    };
    while (!is_free()) wanted += '_';
    return wanted;
  }

  bool suits(const Axis& axis, int64_t length) const {
    return !axis.dimension || header_.dimensions[*axis.dimension].length == length ||
           (axis.unlimited && purpose_ == Purpose::open);
  }

  // A dimension above serves if it has the same length, unless this group has a coordinate of its own for it.
  // `levels` is how far above it lies by the record, or null.
  Scope& find_owner(Scope& scope, const std::string& name, int64_t length, const Json& levels) const {
    const auto serves = [&](const Scope& one) {
      return one.axes.contains(name) && suits(one.axes.at(name), length);
    };
    int level = 0;
    for (Scope* above = &scope; above != nullptr && !levels.is_null(); above = above->parent) {
      if (levels == level++ && serves(*above)) return *above;
    }
    Scope* nearest = &scope;
    while (nearest != nullptr && !nearest->axes.contains(name)) nearest = nearest->parent;
    return nearest != nullptr && serves(*nearest) && find_member(scope, name) == nullptr ? *nearest : scope;
  }

  void add_dimension(Variable& variable, Scope& scope, const std::string& name, int64_t length,
                     const Json& levels) {
    Scope& owner = find_owner(scope, name, length, levels);
    Axis& axis = owner.axes[name];
    if (!axis.dimension) {
      // Where arrays disagree, the name stays with the coordinate.
      const ArrayMetadata* coordinate = purpose_ == Purpose::open ? find_member(owner, name) : nullptr;
      // An array of that name is none if it lies along a namesake in a group above.
      const auto above = items_of(records_of(owner.group).get(outer_dimensions_record).get(name));
      const bool has_coordinate = coordinate != nullptr && coordinate->dimension_names == std::vector{name} &&
                                  (above.size() != 1 || above[0].is_null() || above[0] == 0);
      define(owner, name, has_coordinate ? coordinate->shape[0] : length);
      axis.first_user = variable.name();
    }
    int64_t& known = header_.dimensions[axis.dimension.value()].length;
    if (suits(axis, length)) {
      known = std::max(known, length);
      variable.dimensions.push_back(*axis.dimension);
    } else if (purpose_ == Purpose::open) {
      add_dimension(variable, scope, make_up_name(concat(name, '_', length), length), length, {});
    } else {
      throw Error(Kind::unsupported, place_of(file_, header_.groups[scope.group].path), ": the dimension ",
                  quote(name), " has the length ", known, " in ", quote(axis.first_user), " but ", length,
                  " in ", quote(variable.name()));
    }
  }

  void define(Scope& scope, const std::string& name, int64_t length) {
    Axis& axis = scope.axes[name];
    axis.dimension = header_.dimensions.size();
    // netCDF has no fixed dimension of length 0.
    header_.dimensions.push_back(
        {name, scope.group, length, axis.unlimited || (length == 0 && purpose_ == Purpose::open)});
  }

  // Until now they were in the order of their first use.
  void number_dimensions() {
    const std::vector<Dimension> found = std::move(header_.dimensions);
    std::vector<size_t> order(found.size());
    std::iota(order.begin(), order.end(), 0);
    arrange(order, [&](size_t i) {
      return records_of(found[i].group).get(dimension_ids_record).get(found[i].name);
    });
    std::vector<size_t> ids(found.size());
    header_.dimensions.clear();
    for (const size_t i : order) {
      ids[i] = header_.dimensions.size();
      header_.dimensions.push_back(found[i]);
    }
    for (Variable& variable : header_.variables) {
      for (size_t& dimension : variable.dimensions) dimension = ids[dimension];
    }
  }

  const ArrayMetadata* find_array(const std::string& path) const {
    const auto found = nodes_.find(path);
    return found != nodes_.end() ? found->second.array : nullptr;
  }

  const ArrayMetadata* find_member(const Scope& scope, const std::string& name) const {
    return find_array(join_key(header_.groups[scope.group].path, name));
  }

  const std::map<std::string, ZarrNode>& nodes_;
  const std::string& file_;
  const Purpose purpose_;
  std::map<std::string, std::vector<std::string>> members_;  // the paths in each group
  // By the names of nodes and dimensions, the lengths that each stands for. -1 is for no fixed one.
  std::map<std::string, std::set<int64_t>> lengths_;
  Header header_;
};

}  // namespace

Header map_hierarchy(const std::map<std::string, ZarrNode>& nodes, const std::string& file, Purpose purpose) {
  return HeaderBuilder(nodes, file, purpose).build();
}

int64_t time_factor(const DataType& type) {
  return type.is_time() ? type.unit_scale * time_unit_of(type).factor : 1;
}

void scale_times(MutableBytes times, int64_t factor) {
  for (size_t at = 0; factor != 1 && at < times.size(); at += sizeof(int64_t)) {
    auto time = load<int64_t>(&times[at]);
    if (time != INT64_MIN && __builtin_mul_overflow(time, factor, &time))
      throw Error(Kind::out_of_range, "a time is too large for netCDF's units");
    store(&times[at], time);
  }
}

bool has_same_fill(const Variable& variable, const ArrayMetadata& array) {
  const Json* declared = variable.attributes.find(missing_attribute);
  if (declared != nullptr) return is_number(variable.type) && *declared == fill_number(array);
  return variable.is_prefilled && is_number(array.type) && array.fill &&
         array.fill == netcdf_default_fill(array.type);
}

}  // namespace zarr::core::netcdf
