#include "cf/encoding.h"

#include <cmath>

#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "tree/attributes.h"

namespace zarr::core {
namespace {

// Two variables differ if only one has such an attribute.
constexpr std::string_view defining_attributes[] = {"flag_values", "flag_masks",    "flag_meanings",
                                                    "_Encoding",   "positive",      "compress",
                                                    "leap_year",   "month_lengths", "leap_month"};
// These may be left out, as many tools do.
constexpr std::string_view telling_attributes[] = {"standard_name", "cell_methods", "grid_mapping",
                                                   "formula_terms", "units_metadata"};
// A grid mapping says all in its attributes, but for these.
constexpr std::string_view remarks[] = {"long_name", "comment", "history", "description", "coordinates"};

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool holds_element(std::span<const std::string> elements, std::string_view element) {
  return std::find(elements.begin(), elements.end(), element) != elements.end();
}

std::string text_of(const Json& attributes, std::string_view name) {
  const Json& value = only_item(attributes.get(name));
  return value.is_string() ? std::string(trim(value.string())) : value.is_null() ? "" : value.compact();
}

// Without the spaces, and without the remarks that cell_methods has in brackets.
std::string essence_of(std::string_view text, bool drops_brackets) {
  std::string essence;
  int depth = 0;
  for (const char letter : text) {
    depth += drops_brackets && letter == '(' ? 1 : 0;
    if (depth == 0 && !trim({&letter, 1}).empty()) essence += letter;
    depth -= depth > 0 && letter == ')' ? 1 : 0;
  }
  return essence;
}

// A number may be spelled in another way, or have been kept as a float32.
bool is_same_item(std::string_view name, const Json& one, const Json& other) {
  if (one == other) return true;
  if (one.is_number() && other.is_number()) {
    const auto is_integer = [](const Json& json) {
      return json.number_text().find_first_not_of("-0123456789") == std::string::npos;
    };
    if (is_integer(one) && is_integer(other)) return false;
    const auto narrows_to = [](double wide, double narrow) {
      float single = 0;
      return cast_number(wide, single) && single == narrow;
    };
    return one.real() == other.real() || narrows_to(one.real(), other.real()) ||
           narrows_to(other.real(), one.real());
  }
  if (!one.is_string() || !other.is_string()) return false;
  if (name == "positive") return lower_case(trim(one.string())) == lower_case(trim(other.string()));
  const bool drops_brackets = name == "cell_methods";
  return essence_of(one.string(), drops_brackets) == essence_of(other.string(), drops_brackets);
}

bool is_same_attribute(std::string_view name, const Json& one, const Json& other) {
  if ((one.is_null() || other.is_null()) && is_among(telling_attributes, name)) return true;
  const auto ours = items_of(one);
  const auto theirs = items_of(other);
  return std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(),
                    [&](const Json& a, const Json& b) { return is_same_item(name, a, b); });
}

// CF has six spellings for each of the units of latitude and longitude.
std::string usual_units(const std::string& units) {
  for (const auto& [whole, letter] : {std::pair{"_north", 'N'}, {"_east", 'E'}}) {
    for (const char* stem : {"degree", "degrees"}) {
      if (units == concat(stem, whole) || units == concat(stem, letter) || units == concat(stem, '_', letter))
        return concat("degrees", whole);
    }
  }
  return units;
}

// The standard and the proleptic calendar name the days since 1582 alike.
std::string calendar_family(const std::string& name) {
  const auto calendar = unless_refused([&] { return parse_calendar(name); });
  if (!calendar) return name;
  return std::string(
      calendar_name(calendar == Calendar::proleptic_gregorian ? Calendar::standard : *calendar));
}

// With _Unsigned, writers give such a value with either sign. Empty unless the type holds it exactly.
std::optional<std::string> exact_element(const Json& value, const DataType& meant, const DataType& stored) {
  for (const DataType& type : {meant, stored}) {
    auto element =
        value.is_number() ? unless_refused([&] { return parse_element(value, type); }) : std::nullopt;
    if (element &&
        (!type.is_real() || Number::load_all(type.code, as_bytes(*element))[0].real() == value.real()))
      return element;
  }
  return std::nullopt;
}

void read_valid_range(Encoding& encoding, const DataType& stored, const Json& attributes) {
  const auto limit = [&](const Json& value) -> std::optional<Number> {
    // Reals beside packed integers are meant as unpacked values, although CF forbids that.
    const bool is_unpacked = encoding.is_packed && stored.is_integer() && value.is_number() &&
                             value.number_text().find_first_of(".eE") != std::string::npos;
    const auto element = is_unpacked ? std::nullopt : exact_element(value, encoding.type(), stored);
    if (!element) return std::nullopt;
    return Number::load_all(encoding.type().code, as_bytes(*element))[0];
  };
  if (const auto range = items_of(attributes.get("valid_range")); range.size() == 2) {
    encoding.valid_min = limit(range[0]);
    encoding.valid_max = limit(range[1]);
    if (encoding.valid_min && encoding.valid_max) return;
  }
  encoding.valid_min = limit(only_item(attributes.get("valid_min")));
  encoding.valid_max = limit(only_item(attributes.get("valid_max")));
}

void read_invalid_elements(Encoding& encoding, const ArrayMetadata& metadata, const Json& attributes,
                           const VariableRole& role) {
  const auto add = [&](const std::optional<std::string>& element) {
    if (element && !holds_element(encoding.packing.missing, *element)) encoding.invalid.push_back(*element);
  };
  // No real value is ever that of the reals. With the other sign, that of an integer lies among its values.
  const auto default_fill = netcdf_default_fill(metadata.type);
  const bool declares_fill = attributes.find(missing_attribute) != nullptr ||
                             (metadata.format == 2 && metadata.fill && !role.has_default_fill);
  if (!declares_fill && !encoding.packing.has_other_sign &&
      (metadata.type.is_real() || metadata.fill == default_fill || role.has_default_fill))
    add(default_fill);
  for (const Json& value : items_of(attributes.get(older_missing_attribute))) {
    if (encoding.packing.has_other_sign) add(exact_element(value, encoding.type(), metadata.type));
  }
}

bool decodes_as_single(const Encoding& encoding, FactorTypes factor_types) {
  const DataType& type = encoding.type();
  if (!encoding.is_packed) return type.size <= 2 || type.code == Type::float32;
  return factor_types.scale == Type::float32 &&
         (!factor_types.offset ||
          (factor_types.offset == Type::float32 && !(type.is_integer() && type.size == 4)));
}

}  // namespace

Encoding Encoding::of(const ArrayMetadata& metadata, const Json& own_attributes, const VariableRole& role,
                      FactorTypes factor_types) {
  const Json attributes = with_inherited(own_attributes, role.bounded);
  Encoding encoding{.packing = {metadata.type},
                    .units = text_of(attributes, "units"),
                    .calendar = lower_case(text_of(attributes, "calendar")),
                    .description = Json::Object()};
  const auto keep = [&](std::string_view name) {
    if (const Json* value = attributes.find(name)) encoding.description.set(name, *value);
  };
  for (const std::string_view name : defining_attributes) keep(name);
  for (const std::string_view name : telling_attributes) keep(name);
  if (attributes.is_object() && (role.is_grid_mapping || attributes.find("grid_mapping_name") != nullptr ||
                                 attributes.find("crs_wkt") != nullptr)) {
    for (const auto& [name, value] : attributes.object()) {
      if (!name.starts_with('_') && !is_among(remarks, name)) keep(name);
    }
  }
  if (TimeCode::describes(metadata.type, attributes))
    encoding.time = unless_refused([&] { return TimeCode::of(metadata.type, attributes); });
  if (encoding.time) encoding.calendar = calendar_name(encoding.time->calendar());
  if (!encoding.holds_numbers()) {
    encoding.packing.missing = metadata.missing;
    // A string's missing value has either name.
    const Json& marks = attributes.get(
        attributes.find(older_missing_attribute) != nullptr ? older_missing_attribute : missing_attribute);
    if (metadata.type.is_variable() && !marks.is_null())
      encoding.description.set(older_missing_attribute, marks);
    for (const char* name : {"scale_factor", "add_offset"}) keep(name);
    return encoding;
  }

  if (const auto packing = unless_refused([&] { return Packing::of(metadata, attributes); })) {
    encoding.packing = *packing;
    encoding.is_packed = !attributes.get("scale_factor").is_null() || !attributes.get("add_offset").is_null();
  } else {
    Json unscaled = attributes;
    for (const char* name : {"scale_factor", "add_offset"}) {
      keep(name);
      unscaled.erase(name);
    }
    encoding.packing = Packing::of(metadata, unscaled);
  }
  encoding.is_single = decodes_as_single(encoding, factor_types);
  read_invalid_elements(encoding, metadata, attributes, role);
  // No label may be missing, so a range that excludes one is merely out of date.
  if (!role.is_index && !encoding.time) read_valid_range(encoding, metadata.type, attributes);
  return encoding;
}

bool Encoding::stores_alike(const Encoding& other) const {
  const auto are_same = [](const std::vector<std::string>& a, const std::vector<std::string>& b) {
    return std::is_permutation(a.begin(), a.end(), b.begin(), b.end());
  };
  const Packing& theirs = other.packing;
  return type() == other.type() && packing.scale == theirs.scale && packing.offset == theirs.offset &&
         (!packing.is_scaled() || is_single == other.is_single) &&
         are_same(packing.missing, theirs.missing) && are_same(invalid, other.invalid) &&
         valid_min == other.valid_min && valid_max == other.valid_max &&
         time.has_value() == other.time.has_value() && (!time || time->means_the_same_as(*other.time));
}

bool Encoding::operator==(const Encoding& other) const {
  return stores_alike(other) && packing == other.packing && is_packed == other.is_packed &&
         is_single == other.is_single && units == other.units && calendar == other.calendar &&
         description == other.description;
}

Encoding::State Encoding::state_of(const Byte* element, const Number& stored) const {
  const std::string_view bytes = as_text({element, type().size});
  const bool is_not_a_time = time && stored == Number::of_whole(INT64_MIN) && type().code == Type::int64;
  if (stored.is_nan() || is_not_a_time || holds_element(packing.missing, bytes)) return State::missing;
  const bool is_outside = (valid_min && stored < *valid_min) || (valid_max && *valid_max < stored);
  return is_outside || holds_element(invalid, bytes) ? State::invalid : State::valid;
}

double Encoding::unpack(double stored) const {
  if (!is_packed) return stored;
  if (!is_single) return stored * packing.scale + packing.offset;
  float single = 0;
  cast_number(stored, single);
  return single * static_cast<float>(packing.scale) + static_cast<float>(packing.offset);
}

Number Encoding::unpack(const Number& stored) const {
  return packing.is_scaled() ? Number::of_real(unpack(stored.real())) : stored;
}

std::vector<Number> Encoding::decode(Bytes elements) const {
  std::vector<Number> values = Number::load_all(type().code, elements);
  for (size_t i = 0; i < values.size(); ++i) {
    const bool is_valid = state_of(&elements[i * type().size], values[i]) == State::valid;
    values[i] = is_valid ? unpack(values[i]) : Number::of_real(std::numeric_limits<double>::quiet_NaN());
  }
  return values;
}

Packing Encoding::packing_of_valid() const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Packing masking = packing;
  masking.missing.insert(masking.missing.end(), invalid.begin(), invalid.end());
  if (valid_min || valid_max)
    masking.valid_range = {valid_min ? valid_min->real() : -infinity,
                           valid_max ? valid_max->real() : infinity};
  return masking;
}

std::optional<std::string> Encoding::missing_mark() const {
  if (!packing.missing.empty()) return packing.missing[0];
  return missing_element(time && type().code == Type::int64 ? DataType(Type::datetime) : type());
}

std::string conflict_between(const Encoding& one, const Encoding& other) {
  if (!one.holds_numbers() || !other.holds_numbers()) {
    if (one.type() != other.type())
      return concat("the types ", one.type().name(), " and ", other.type().name());
    if (!one.stores_alike(other)) return "different missing values";
  }
  if (usual_units(one.units) != usual_units(other.units) && !(one.time && other.time))
    return concat("the units ", quote(one.units), " and ", quote(other.units));
  if (calendar_family(one.calendar) != calendar_family(other.calendar) ||
      one.time.has_value() != other.time.has_value())
    return concat("the calendars ", quote(one.calendar), " and ", quote(other.calendar));
  for (const Json* description : {&one.description, &other.description}) {
    for (const auto& [name, value] : description->object()) {
      const Json& ours = one.description.get(name);
      const Json& theirs = other.description.get(name);
      const auto shown = [](const Json& json) { return json.is_null() ? "none" : json.brief(); };
      if (!is_same_attribute(name, ours, theirs))
        return concat("different values of ", quote(name), ": ", shown(ours), " and ", shown(theirs));
    }
  }
  return "";
}

}  // namespace zarr::core
