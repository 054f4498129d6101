#include "netcdf/mapping/attribute_records.h"

#include <cmath>

#include "base/base64.h"
#include "metadata/missing_value.h"
#include "metadata/v2.h"
#include "netcdf/mapping/attributes.h"
#include "netcdf/mapping/order.h"
#include "netcdf/mapping/types.h"
#include "tree/attributes.h"

namespace zarr::core::netcdf {
namespace {

// xarray hides this attribute of a netCDF variable, but would show it in Zarr.
constexpr const char* digits_attribute = "least_significant_digit";

bool is_reserved(const std::string& name) {
  return is_group_record(name) || name.starts_with("_nczarr") || name.starts_with("_NCZARR") ||
         name == "_NCProperties" || name == v2_dimensions_attribute;
}

bool is_plain(const Variable& variable, const std::string& name) {
  return !is_reserved(name) && name != missing_attribute && name != digits_attribute &&
         !(name == "dtype" && holds_booleans(variable));
}

// Whether the value stands for the same element as the variable's _FillValue.
bool means_fill(const Json& value, const Variable& variable) {
  const auto fill = as_element(variable.attributes.get(missing_attribute), variable.type);
  return fill && !value.is_null() && fill == unless_refused([&] {
                                       return parse_missing_value(value, variable.type, variable.attributes);
                                     });
}

// What a group records of the attributes of one node.
class AttributeRecorder {
 public:
  AttributeRecorder(const Node& node, std::string owner, DataType element, Records& records)
      : node_(node), owner_(std::move(owner)), element_(std::move(element)), records_(records) {}

  void add(std::string_view record, std::string_view name, Json entry) {
    records_[record].emplace_back(concat(owner_, '/', name), std::move(entry));
  }

  // Where a reader would choose another.
  void add_type(const std::string& name, const Json& value) {
    const Type type = node_.attribute_types.at(name);
    if (type != char_text && type != json_text && type != choose_attribute_type(name, value, {}, element_))
      add(attribute_types_record, name, DataType(type).name());
  }

  void add_bytes(const std::string& name) {
    if (const auto bytes = node_.attribute_bytes.find(name); bytes != node_.attribute_bytes.end())
      add(exact_attributes_record, name, Json::Object{{"bytes", to_base64(bytes->second)}});
  }

 private:
  const Node& node_;
  std::string owner_;
  DataType element_;
  Records& records_;
};

// The reverse.
class AttributeRestorer {
 public:
  AttributeRestorer(Node& node, const std::string& owner, DataType element, const Json& records)
      : node_(node), prefix_(owner + '/'), element_(std::move(element)), records_(records) {}

  const Json& entry(std::string_view record, std::string_view name) const {
    return records_.get(record).get(concat(prefix_, name));
  }

  void add(const std::string& name, const Json& value) {
    const Type type = choose_attribute_type(name, value, entry(attribute_types_record, name), element_);
    node_.set_attribute(name, type, type == json_text ? Json(value.compact()) : only_item(value));
    const Json& spelled = entry(exact_attributes_record, name).get("bytes");
    if (const auto bytes = spelled.is_string() ? from_base64(spelled.string()) : std::nullopt)
      restore_attribute_bytes(node_, name, *bytes);
  }

  void add_reserved() {
    const Json& hidden = records_.get(hidden_attributes_record);
    if (!hidden.is_object()) return;
    for (const auto& [key, value] : hidden.object()) {
      if (!key.starts_with(prefix_)) continue;
      if (const std::string name = key.substr(prefix_.size()); is_reserved(name)) add(name, value);
    }
  }

  // Unless the record says otherwise, a variable's _FillValue comes first, as netCDF4 writes it.
  void put_in_order() {
    Json::Object all = node_.attributes.object();
    if (prefix_ != "/")
      std::stable_partition(all.begin(), all.end(),
                            [](const auto& one) { return one.first == missing_attribute; });
    arrange(all, [&](const auto& one) { return entry(attribute_places_record, one.first); });
    node_.attributes = std::move(all);
  }

 private:
  Node& node_;
  std::string prefix_;
  DataType element_;
  const Json& records_;
};

}  // namespace

bool holds_booleans(const Variable& variable) {
  return variable.type.code == Type::int8 && variable.text("dtype") == "bool" &&
         variable.attributes.find(missing_attribute) == nullptr;
}

bool moves_string_fill(const Variable& variable) {
  return variable.type.is_variable() && variable.attributes.get(missing_attribute).is_string() &&
         variable.attributes.find(older_missing_attribute) == nullptr;
}

Json plain_attributes(const Node& group) {
  Json::Object plain = group.attributes.object();
  std::erase_if(plain, [](const auto& one) { return is_reserved(one.first); });
  return plain;
}

Json plain_attributes(const Variable& variable) {
  Json::Object plain = variable.attributes.object();
  std::erase_if(plain, [&](const auto& one) { return !is_plain(variable, one.first); });
  return plain;
}

void record_attributes(const Node& group, Records& records) {
  AttributeRecorder recorder(group, "", {}, records);
  const Json::Object& all = group.attributes.object();
  for (size_t place = 0; place < all.size(); ++place) {
    const auto& [name, value] = all[place];
    recorder.add_type(name, value);
    recorder.add_bytes(name);
    if (!is_reserved(name)) continue;
    recorder.add(hidden_attributes_record, name, value);
    recorder.add(attribute_places_record, name, place);
  }
}

void record_attributes(const Variable& variable, Records& records) {
  AttributeRecorder recorder(variable, variable.name(), variable.type, records);
  const auto fill = as_element(variable.attributes.get(missing_attribute), variable.type);
  const Json::Object& all = variable.attributes.object();
  for (size_t place = 0; place < all.size(); ++place) {
    const auto& [name, value] = all[place];
    const bool is_fill = name == missing_attribute;
    // A store has both as values of the array's type, if they mean the same.
    const bool is_respelled =
        fill && (is_fill || name == older_missing_attribute) &&
        (variable.attribute_types.at(name) != variable.type.code ||
         (!is_fill && with_meant_sign(variable.type, variable.attributes) != variable.type)) &&
        means_fill(value, variable);
    if (!is_fill || !fill || is_respelled) recorder.add_type(name, value);
    if (is_respelled) {
      recorder.add(exact_attributes_record, name, Json::Object{{"value", value}});
    } else {
      recorder.add_bytes(name);
    }
    if (is_plain(variable, name)) continue;
    if (!is_fill || place > 0) recorder.add(attribute_places_record, name, place);
    if (name == digits_attribute) records[digits_record].emplace_back(variable.name(), value);
    if (is_reserved(name) || (is_fill && !fill && !moves_string_fill(variable)))
      recorder.add(hidden_attributes_record, name, value);
  }
  if (fill && variable.attributes.find(older_missing_attribute) == nullptr &&
      !std::isnan(variable.attributes.get(missing_attribute).real()))
    recorder.add(attribute_places_record, older_missing_attribute, false);
}

void map_group_attributes(const Json& attributes, Node& group) {
  AttributeRestorer restorer(group, "", {}, attributes);
  for (const auto& [name, value] : attributes.object()) {
    if (!is_reserved(name)) restorer.add(name, value);
  }
  restorer.add_reserved();
  restorer.put_in_order();
}

void map_variable_attributes(const Json& attributes, const Json& records, Variable& variable) {
  AttributeRestorer restorer(variable, variable.name(), variable.type, records);
  const bool has_moved_fill = variable.type.is_variable() &&
                              restorer.entry(attribute_types_record, missing_attribute) == "string" &&
                              restorer.entry(hidden_attributes_record, missing_attribute).is_null();
  for (const auto& [name, value] : attributes.object()) {
    if (name == older_missing_attribute && has_moved_fill && value.is_string()) {
      restorer.add(std::string(missing_attribute), value);
    } else if (!is_reserved(name) && name != missing_attribute) {
      restorer.add(name, value);
    }
  }
  if (const Json* digits = records.get(digits_record).find(variable.name()))
    restorer.add(digits_attribute, *digits);
  restorer.add_reserved();
  restorer.put_in_order();
}

void restore_missing_value(const ArrayMetadata& array, const Json& records, Variable& variable) {
  const std::string name(older_missing_attribute);
  if (!means_fill(variable.attributes.get(name), variable)) return;
  AttributeRestorer restorer(variable, variable.name(), variable.type, records);
  if (const Json& exact = restorer.entry(exact_attributes_record, name).get("value");
      means_fill(exact, variable))
    restorer.add(name, exact);
  if (array.format == 2 && restorer.entry(attribute_places_record, name) == false)
    erase_attribute(variable, name);
}

void restore_fill_attribute(const Json& records, Variable& variable) {
  const std::string name(missing_attribute);
  AttributeRestorer restorer(variable, variable.name(), variable.type, records);
  if (const Json& exact = restorer.entry(exact_attributes_record, name).get("value");
      means_fill(exact, variable))
    restorer.add(name, exact);
  const Json& hidden = restorer.entry(hidden_attributes_record, name);
  if (hidden.is_null() || variable.attributes.find(name) != nullptr) return;
  restorer.add(name, hidden);
  restorer.put_in_order();
}

}  // namespace zarr::core::netcdf
