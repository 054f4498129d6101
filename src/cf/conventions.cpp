#include "cf/conventions.h"

#include <cmath>

#include "base/key.h"
#include "cf/references.h"
#include "cf/time_code.h"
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

Json as_missing(const Json& value, const DataType& type, const Json& attributes) {
  if (!type.is_integer() && !type.is_real())
    throw Error(Kind::invalid_argument, "it is only for integers and reals, not ", type.name());
  const std::string element = parse_missing_value(value, type, attributes);
  const Json& fill = attributes.get(missing_attribute);
  if (!fill.is_null() && element != parse_missing_value(fill, type, attributes))
    throw Error(Kind::invalid_argument, value.brief(), " is not the variable's missing value, ", fill.brief(),
                "; set _FillValue instead");
  if (fill.is_number()) return fill;
  return attribute_number(with_meant_sign(type, attributes).code, as_bytes(element).data());
}

void conform_time(Json& attributes, const DataType& type, const Json& bounded) {
  const Json meant = with_inherited(attributes, bounded);
  if (!TimeCode::describes(type, meant)) return;
  const Json& named = meant.get("calendar");
  const std::string name = named.is_null() ? "" : lower_case(trim(named.string()));
  const Calendar calendar = parse_calendar(name);
  if (attributes.find("calendar") != nullptr)
    attributes.set("calendar", name.empty() ? calendar_name(calendar) : name);
  if (const Json* units = attributes.find("units");
      units != nullptr && !TimeCode::lacks_dates(units->string(), calendar))
    attributes.set("units", TimeCode(units->string(), name).units());
}

}  // namespace

void conform_attributes(Json& attributes, const Json& before, const DataType& type, const Json& bounded) {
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
  conform(older_missing_attribute, [&](const Json& value) { return as_missing(value, type, attributes); });
  if (is_new("coordinates") ||
      (attributes.find("coordinates") != nullptr && before.find("coordinates") == nullptr))
    attributes.set("coordinates", join(listed_coordinates(attributes), " "));
  if ((is_new("units") || is_new("calendar")) && type.code != Type::datetime)
    in_context("its units of time", [&] { from_caller([&] { conform_time(attributes, type, bounded); }); });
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

std::string listed_only_by(const Json& one, const Json& other, std::span<const std::string> dimensions) {
  const std::vector<Reference> theirs = references_in(other);
  for (const Reference& ours : references_in(one)) {
    const auto is_same = [&](const Reference& their) { return name_of(their.name) == name_of(ours.name); };
    const bool is_index = std::count(dimensions.begin(), dimensions.end(), name_of(ours.name)) > 0;
    if (ours.attribute == "coordinates" && !is_index && std::none_of(theirs.begin(), theirs.end(), is_same))
      return ours.name;
  }
  return "";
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
  for (Reference& reference : references_in(attributes)) {
    if (reference.attribute == "bounds" || reference.attribute == "climatology")
      return std::move(reference.name);
  }
  return "";
}

}  // namespace zarr::core
