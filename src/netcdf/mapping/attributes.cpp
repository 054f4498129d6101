#include "netcdf/mapping/attributes.h"

#include "base/unicode.h"
#include "cf/number.h"
#include "metadata/missing_value.h"
#include "netcdf/mapping/types.h"
#include "tree/attributes.h"

namespace zarr::core::netcdf {
namespace {

// C programs store their terminator, which is no part of the text.
std::string text_in(std::string bytes) {
  std::erase(bytes, '\0');
  return as_utf8(bytes);
}

Json texts_in(std::span<const std::string> strings) {
  Json::List texts;
  for (const std::string& bytes : strings) texts.emplace_back(text_in(bytes));
  return texts.size() == 1 ? texts[0] : Json(texts);
}

std::vector<std::string> split_after_nuls(std::string_view bytes) {
  std::vector<std::string> strings;
  for (size_t end = bytes.find('\0'); end != std::string_view::npos; end = bytes.find('\0')) {
    strings.emplace_back(bytes.substr(0, end));
    bytes.remove_prefix(end + 1);
  }
  return strings;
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

}  // namespace

void set_attribute(Node& node, const std::string& name, Type type, Bytes elements) {
  if (is_number(type)) return node.set_attribute(name, type, attribute_value(type, elements));
  std::string bytes(as_text(elements));
  const std::string text = text_in(bytes);
  node.set_attribute(name, char_text, text);
  if (bytes != text) node.attribute_bytes[name] = std::move(bytes);
}

void set_attribute(Node& node, const std::string& name, std::span<const std::string> strings) {
  node.set_attribute(name, Type::string, texts_in(strings));
  if (std::all_of(strings.begin(), strings.end(), [](const std::string& one) { return is_utf8(one); }))
    return;
  std::string& bytes = node.attribute_bytes[name];
  for (const std::string& one : strings) bytes.append(one).push_back('\0');
}

void rename_attribute(Node& node, const std::string& name, const std::string& new_name) {
  if (name == new_name || node.attributes.find(name) == nullptr) return;
  const std::string old_name = name;  // `name` may lie in a table
  erase_attribute(node, new_name);
  Json::Object all = node.attributes.object();
  for (auto& attribute : all) {
    if (attribute.first == old_name) attribute.first = new_name;
  }
  node.attributes = std::move(all);
  const auto rename_in = [&](auto& table) {
    auto entry = table.extract(old_name);
    if (entry.empty()) return;
    entry.key() = new_name;
    table.insert(std::move(entry));
  };
  rename_in(node.attribute_types);
  rename_in(node.attribute_bytes);
  rename_in(node.attribute_enumerations);
}

void erase_attribute(Node& node, const std::string& name) {
  if (node.attributes.find(name) == nullptr) return;
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): `name` may lie in a table.
  const std::string gone = name;
  node.attributes.erase(gone);
  node.attribute_types.erase(gone);
  node.attribute_bytes.erase(gone);
  node.attribute_enumerations.erase(gone);
}

std::string attribute_elements(const Node& node, const std::string& name) {
  const Json& value = node.attributes.at(name);
  if (const Type type = node.attribute_types.at(name); is_number(type))
    return attribute_elements(value, type).value();
  const auto bytes = node.attribute_bytes.find(name);
  return bytes != node.attribute_bytes.end() ? bytes->second : value.string();
}

std::vector<std::string> attribute_strings(const Node& node, const std::string& name) {
  if (const auto bytes = node.attribute_bytes.find(name); bytes != node.attribute_bytes.end())
    return split_after_nuls(bytes->second);
  std::vector<std::string> strings;
  for (const Json& item : items_of(node.attributes.at(name))) strings.push_back(item.string());
  return strings;
}

void restore_attribute_bytes(Node& node, const std::string& name, const std::string& bytes) {
  const Type type = node.attribute_types.at(name);
  if (type != char_text && type != Type::string) return;
  const Json text = type == char_text ? Json(text_in(bytes)) : texts_in(split_after_nuls(bytes));
  if (text == node.attributes.at(name)) node.attribute_bytes[name] = bytes;
}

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

}  // namespace zarr::core::netcdf
