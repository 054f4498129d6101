#include "netcdf/mapping/attributes.h"

#include "cf/number.h"
#include "metadata/missing_value.h"
#include "metadata/v2.h"
#include "netcdf/mapping/types.h"
#include "tree/attributes.h"
#include "tree/record_names.h"

namespace zarr::core::netcdf {
namespace {

bool is_hidden(const std::string& name) {
  return is_group_record(name) || name.starts_with("_nczarr") || name.starts_with("_NCZARR") ||
         name == "_NCProperties" || name == v2_dimensions_attribute;
}

// The CF conventions want these in the type of their variable.
bool follows_its_variable(const std::string& name) {
  return name == older_missing_attribute || name == "valid_min" || name == "valid_max" ||
         name == "valid_range" || name == "flag_values" || name == "flag_masks";
}

// Whether the numbers are the same in `type` as in `widest`, which holds them all.
bool holds_exactly(Type type, Type widest, const Json& value) {
  const auto elements = attribute_elements(value, type);
  const auto exact = attribute_elements(value, widest);
  if (!elements || !exact) return false;
  const auto held = Number::load_all(type, as_bytes(*elements));
  const auto meant = Number::load_all(widest, as_bytes(*exact));
  return std::equal(held.begin(), held.end(), meant.begin(),
                    [](const Number& a, const Number& b) { return a == b || b.is_nan(); });
}

// Nothing unless the value is numbers or booleans. `element` is the type of the variable, if there is one.
std::optional<Type> choose_number_type(const std::string& name, const Json& value, const Json& recorded,
                                       const DataType& element) {
  const auto common = common_type(value);
  if (!common || common == Type::string) return std::nullopt;
  const Type widest = common == Type::boolean ? Type::int8 : *common;
  const bool are_reals = widest == Type::float64;

  const auto before = recorded.is_string() ? simple_type_named(recorded.string()) : std::nullopt;
  if (before == Type::string && items_of(value).empty()) return std::nullopt;
  if (before && netcdf_type(*before) && is_number(*before) &&
      (items_of(value).empty() || DataType(*before).is_real() == are_reals) &&
      holds_exactly(*before, widest, value))
    return before;
  if (follows_its_variable(name) && (element.is_real() || (element.is_integer() && !are_reals)) &&
      holds_exactly(element.code, widest, value))
    return element.code;
  if (widest == Type::int64 && holds_exactly(Type::int32, widest, value)) return Type::int32;
  return attribute_elements(value, widest) ? std::optional(widest) : std::nullopt;
}

void add_attribute(Node& node, const std::string& name, const Json& value, const Json& recorded_type,
                   const DataType& element = {}) {
  const Type type = choose_attribute_type(name, value, recorded_type, element);
  node.set_attribute(name, type, type == json_text ? Json(value.compact()) : only_item(value));
}

}  // namespace

Type choose_attribute_type(const std::string& name, const Json& value, const Json& recorded_type,
                           const DataType& element) {
  if (const auto type = choose_number_type(name, value, recorded_type, element)) return *type;
  const auto items = items_of(value);
  const bool is_text = std::all_of(items.begin(), items.end(), [](const Json& item) {
    return item.is_string() && item.string().find('\0') == std::string::npos;
  });
  if (!is_text) return json_text;
  return items.size() == 1 && recorded_type != "string" ? char_text : Type::string;
}

void map_group_attributes(const Json& attributes, Node& group) {
  const Json& types = attributes.get(attribute_types_record);
  for (const auto& [name, value] : attributes.object()) {
    if (!is_hidden(name)) add_attribute(group, name, value, types.get('/' + name));
  }
}

void map_variable_attributes(const Json& attributes, const Json& records, Variable& variable) {
  const Json& types = records.get(attribute_types_record);
  const auto add = [&](const std::string& name, const Json& value) {
    add_attribute(variable, name, value, types.get(concat(variable.name(), '/', name)), variable.type);
  };
  const bool had_string_fill =
      variable.type.is_variable() && types.get(concat(variable.name(), '/', missing_attribute)) == "string";
  const bool repeats_fill =
      types.get(concat(variable.name(), '/', older_missing_attribute)) == Json(added_attribute_type) &&
      attributes.get(older_missing_attribute) == variable.attributes.get(missing_attribute);
  for (const auto& [name, value] : attributes.object()) {
    if (name == older_missing_attribute && repeats_fill) continue;
    if (name == older_missing_attribute && had_string_fill && value.is_string()) {
      add(std::string(missing_attribute), value);
    } else if (!is_hidden(name) && name != missing_attribute) {
      add(name, value);
    }
  }
  if (const Json* digits = records.get(digits_record).find(variable.name())) add(digits_attribute, *digits);
}

}  // namespace zarr::core::netcdf
