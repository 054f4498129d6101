#include "metadata/missing_value.h"

#include "base/base64.h"
#include "metadata/element_json.h"
#include "metadata/v2.h"

namespace zarr::core {
namespace {

// xarray spells a real as the eight bytes of a float64, in base64.
Json decoded(const Json& value) {
  const auto bytes =
      value.is_string() && value.string().ends_with('=') ? from_base64(value.string()) : std::nullopt;
  return bytes && bytes->size() == sizeof(double) ? Json(load<double>(bytes->data())) : value;
}

}  // namespace

std::string parse_missing_value(const Json& value, const DataType& type) {
  if (type.is_complex() && value.is_list() && value.list().size() == 2)
    return parse_element(Json::List{decoded(value.list()[0]), decoded(value.list()[1])}, type);
  return parse_element(type.is_real() ? decoded(value) : value, type);
}

DataType with_meant_sign(const DataType& stored, const Json& attributes) {
  const Json* const said = stored.is_integer() ? attributes.find("_Unsigned") : nullptr;
  if (said == nullptr) return stored;
  const std::string name = stored.name();
  const bool is_unsigned = name.starts_with('u');
  if (*said != (is_unsigned ? "false" : "true")) return stored;
  return simple_type_named(is_unsigned ? name.substr(1) : 'u' + name).value_or(stored.code);
}

std::string parse_missing_value(const Json& value, const DataType& type, const Json& attributes) {
  const auto meant =
      unless_refused([&] { return parse_missing_value(value, with_meant_sign(type, attributes)); });
  return meant ? *meant : parse_missing_value(value, type);
}

Json print_missing_value(std::string_view element, const DataType& type) {
  const DataType part = type.component();
  if (type.is_complex())
    return Json::List{print_missing_value(element.substr(0, part.size), part),
                      print_missing_value(element.substr(part.size), part)};
  if (!type.is_real()) return print_element(element, type, 3);
  std::string wide(sizeof(double), '\0');
  visit_number(type.code, [&](auto zero) {
    store(wide.data(), static_cast<double>(widen(load<decltype(zero)>(element.data()))));
  });
  return to_base64(wide);
}

bool masks_fill_value(const ArrayMetadata& metadata, const Json& attributes) {
  const auto& names = metadata.dimension_names;
  return metadata.format == 2 && metadata.fill &&
         (attributes.find(v2_dimensions_attribute) != nullptr ||
          std::count(names.begin(), names.end(), "") < std::ssize(names));
}

std::vector<std::string> find_missing_values(const ArrayMetadata& metadata, const Json& attributes) {
  std::vector<std::string> elements;
  if (!metadata.type.is_numeric()) return elements;
  const auto add = [&](const Json& value, bool has_either_sign) {
    try {
      if (value.is_null()) return;
      std::string element = has_either_sign
                                ? parse_missing_value(value, metadata.type, attributes)
                                : parse_missing_value(value, with_meant_sign(metadata.type, attributes));
      if (std::find(elements.begin(), elements.end(), element) == elements.end())
        elements.push_back(std::move(element));
    } catch (const Error& error) {
      if (!error.is_unreadable()) throw;
    }
  };
  if (metadata.format == 2 && metadata.fill) {
    elements.push_back(*metadata.fill);
  } else {
    add(attributes.get(missing_attribute), true);
  }
  constexpr size_t most = 16;  // each costs a pass over the values
  const Json& older = attributes.get(older_missing_attribute);
  for (const Json& value :
       older.is_list() && !metadata.type.is_complex() ? older.list() : Json::List{older}) {
    // xarray changes the sign of the _FillValue too, but takes missing_value as it stands.
    if (elements.size() < most) add(value, false);
  }
  return elements;
}

ValidRange find_valid_range(const DataType& type, const Json& attributes) {
  ValidRange range;
  if (!type.is_real() && !(type.is_integer() && with_meant_sign(type, attributes) == type)) return range;
  const auto take = [&](const Json& given, double& limit) {
    const Json& value = given.is_list() && given.list().size() == 1 ? given.list()[0] : given;
    const auto element =
        value.is_null() ? std::nullopt : unless_refused([&] { return parse_element(value, type); });
    if (element)
      visit_number(type.code,
                   [&]<class T>(T) { limit = static_cast<double>(widen(load<T>(element->data()))); });
  };
  take(attributes.get("valid_min"), range.lowest);
  take(attributes.get("valid_max"), range.highest);
  if (const Json& pair = attributes.get("valid_range"); pair.is_list() && pair.list().size() == 2) {
    take(pair.list()[0], range.lowest);
    take(pair.list()[1], range.highest);
  }
  return range;
}

std::optional<std::string> netcdf_default_fill(const DataType& type) {
  if (type.code == Type::float32 || type.code == Type::float64) return parse_element(0x1.ep122, type.code);
  if (!type.is_integer()) return std::nullopt;
  return visit_number(type.code, [&](auto zero) {
    using Element = decltype(zero);
    std::string element(sizeof zero, '\0');
    if constexpr (std::is_integral_v<Element>) {
      using Limits = std::numeric_limits<Element>;
      constexpr int is_long = sizeof zero == 8 ? 1 : 0;
      store(element.data(),
            static_cast<Element>(Limits::is_signed ? Limits::min() + 1 + is_long : Limits::max() - is_long));
    }
    return element;
  });
}

}  // namespace zarr::core
