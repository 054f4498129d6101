#include "cf/conventions.h"

#include <cmath>

#include "cf/time_code.h"
#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "tree/attributes.h"

namespace zarr::core {
namespace {

// xarray would take the type of an integer scale for that of the result.
Json as_real(const Json& value, const DataType& type, bool may_be_zero) {
  if (!type.is_integer() && !type.is_real())
    throw Error(Kind::invalid_argument, type.name(), " cannot be packed");
  const double real = only_item(value).real();
  if (!std::isfinite(real) || (real == 0 && !may_be_zero))
    throw Error(Kind::invalid_argument, "it cannot be ", value.brief());
  return real;
}

Json as_missing(const Json& value, const DataType& type, std::span<const std::string> missing) {
  if (!type.is_integer() && !type.is_real())
    throw Error(Kind::invalid_argument, "it is only for integers and reals, not ", type.name());
  const std::string element = parse_missing_value(value, type);
  if (!missing.empty() && element != missing[0])
    throw Error(Kind::invalid_argument, value.brief(), " is not the variable's missing value, ",
                print_element(missing[0], type, 2).brief(), "; set that in the schema");
  return attribute_number(type.code, as_bytes(element).data());
}

void conform_time(Json& attributes, const DataType& type) {
  const TimeCode time = TimeCode::of(type, attributes);
  attributes.set("units", time.units());
  if (const Json* calendar = attributes.find("calendar")) {
    const std::string name = lower_case(trim(calendar->string()));
    attributes.set("calendar", name.empty() ? calendar_name(time.calendar()) : name);
  }
}

}  // namespace

void conform_attributes(Json& attributes, const Json& before, const DataType& type,
                        std::span<const std::string> missing) {
  const auto is_new = [&](std::string_view key) {
    return attributes.find(key) != nullptr && attributes.get(key) != before.get(key);
  };
  const auto conform = [&](std::string_view key, const auto& change) {
    if (!is_new(key)) return;
    in_context(concat("attribute ", quote(key)),
               [&] { from_caller([&] { attributes.set(key, change(attributes.get(key))); }); });
  };
  conform("scale_factor", [&](const Json& value) { return as_real(value, type, false); });
  conform("add_offset", [&](const Json& value) { return as_real(value, type, true); });
  conform(older_missing_attribute, [&](const Json& value) { return as_missing(value, type, missing); });
  conform(missing_attribute, [](const Json&) -> Json {
    throw Error(Kind::invalid_argument, "a variable's missing value cannot change; set it in the schema");
  });
  if (const Json* kept = before.find(missing_attribute)) attributes.set(missing_attribute, *kept);
  if (is_new("coordinates")) list_coordinates(attributes, {});
  if ((is_new("units") || is_new("calendar")) && type.code != Type::datetime &&
      TimeCode::describes(type, attributes))
    in_context("its units of time", [&] { from_caller([&] { conform_time(attributes, type); }); });
}

std::vector<std::string> listed_coordinates(const Json& attributes) {
  std::vector<std::string> names;
  for (const Json& item : items_of(attributes.get("coordinates"))) {
    if (!item.is_string()) continue;
    for (const std::string_view name : split(item.string(), ' ')) {
      if (!name.empty()) names.emplace_back(name);
    }
  }
  return names;
}

void list_coordinates(Json& attributes, std::span<const std::string> names) {
  std::vector<std::string> all = listed_coordinates(attributes);
  for (const std::string& name : names) {
    if (std::find(all.begin(), all.end(), name) == all.end()) all.push_back(name);
  }
  if (all.empty()) {
    attributes.erase("coordinates");
  } else {
    attributes.set("coordinates", join(all, " "));
  }
}

std::string bounds_name(const Json& attributes) {
  const Json& name = attributes.get("bounds");
  return name.is_string() ? name.string() : "";
}

}  // namespace zarr::core
