#include "tree/attributes.h"

#include <algorithm>

#include "base/elements/numeric.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "metadata/v2.h"

namespace zarr::core {

const Json& find_attribute(const Json& attributes, std::string_view key) {
  if (const Json* value = attributes.find(key)) return *value;
  std::vector<std::string> keys;
  for (size_t i = 0; i < std::min(attributes.object().size(), most_names_for_hint); ++i)
    keys.push_back(attributes.object()[i].first);
  throw Error(Kind::not_found, "there is no such attribute", did_you_mean(key, keys));
}

Json shown_attributes(AttributeHolder& holder) {
  Json attributes = *holder.attributes();
  if (const auto missing = holder.missing_value(); missing.is_listed)
    attributes.set(missing_attribute, missing.value);
  for (const std::string_view key : {default_coordinates_attribute, overwritten_attribute}) {
    if (attributes.find(key) != nullptr) attributes.erase(key);
  }
  return attributes;
}

Json shown_attribute(AttributeHolder& holder, std::string_view key) {
  Json missing = key == missing_attribute ? holder.missing_value().value : Json();
  if (!missing.is_null()) return missing;
  return find_attribute(*holder.attributes(), key);
}

bool sets_attribute(FunctionRef<void(Json&)> edit, Json attributes, std::string_view key) {
  if (attributes.find(key) != nullptr) attributes.erase(key);
  const auto sets = [&] {
    edit(attributes);
    return attributes.find(key) != nullptr;
  };
  return unless_refused(sets).value_or(false);
}

std::span<const Json> items_of(const Json& value) {
  return value.is_list() ? std::span(value.list()) : std::span(&value, 1);
}

const Json& only_item(const Json& value) { return items_of(value).size() == 1 ? items_of(value)[0] : value; }

std::optional<Type> common_type(const Json& value) {
  const auto items = items_of(value);
  const auto all = [&](auto test) { return std::all_of(items.begin(), items.end(), test); };
  if (all([](const Json& item) { return item.is_number(); })) {
    if (all([](const Json& item) { return parse_number<int64_t>(item.number_text()).has_value(); }))
      return Type::int64;
    if (all([](const Json& item) { return parse_number<uint64_t>(item.number_text()).has_value(); }))
      return Type::uint64;
    return Type::float64;
  }
  if (all([](const Json& item) { return item.is_string(); })) return Type::string;
  if (all([](const Json& item) { return item.is_bool(); })) return Type::boolean;
  return std::nullopt;
}

const std::string& attribute_string(const Json& item) {
  if (!item.is_string()) throw Error(Kind::wrong_kind, item.brief(), " is not a string");
  if (item.string().find('\0') != std::string::npos)
    throw Error(Kind::wrong_kind, "the string holds a NUL, so it can be got only as JSON");
  return item.string();
}

void read_attribute_number(const Json& item, Type type, Byte* to) {
  // Strict JSON has no NaN, so many writers put it in quotes.
  const bool quoted_special = item == "NaN" || item == "Infinity" || item == "-Infinity";
  const Json number = item.is_bool()   ? Json(item.boolean() ? 1 : 0)
                      : quoted_special ? Json::Number{item.string()}
                                       : item;
  if (!number.is_number()) throw Error(Kind::wrong_kind, item.brief(), " is not a number");
  visit_numeric(type, [&](auto value) {
    if (!cast_json_number(number, value))
      throw Error(Kind::out_of_range, "the value ", item.brief(), " does not fit ", DataType(type).name());
    store(to, value);
  });
}

Json attribute_number(Type type, const Byte* from) {
  if (type == Type::boolean) return *from != 0;
  // A float32 is widened exactly, so that a missing value still equals the elements that hold it.
  return visit_number(type, [&](auto zero) { return Json(widen(load<decltype(zero)>(from))); });
}

void replace_attributes(AttributeHolder& holder, const Json& attributes) {
  std::vector<std::string_view> kept{v2_dimensions_attribute, dimensions_attribute,
                                     default_coordinates_attribute, overwritten_attribute};
  if (holder.missing_value().is_kept) kept.push_back(missing_attribute);
  holder.edit_attributes([&](Json& stored) {
    const Json before = std::exchange(stored, attributes);
    for (const std::string_view key : kept) {
      if (before.find(key) != nullptr && stored.find(key) == nullptr) stored.set(key, before.at(key));
    }
  });
}

}  // namespace zarr::core
