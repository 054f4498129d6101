#include "netcdf/encoding.h"

#include "cf/element_packer.h"
#include "cf/time_code.h"
#include "metadata/element_json.h"
#include "netcdf/mapping/types.h"
#include "tree/attributes.h"

namespace zarr::core::netcdf {
namespace {

constexpr int64_t not_a_time = INT64_MIN;  // as xarray writes it

constexpr std::pair<const char*, Exact> time_units[] = {
    {"days", 86400e9},     {"hours", 3600e9},     {"minutes", 60e9}, {"seconds", 1e9},
    {"milliseconds", 1e6}, {"microseconds", 1e3}, {"nanoseconds", 1}};

// One name for the calendars that count the same days.
std::string calendar_family(const std::string& name) {
  const auto calendar = unless_refused([&] { return parse_calendar(name); });
  if (!calendar) return name;
  return std::string(
      calendar_name(calendar == Calendar::proleptic_gregorian ? Calendar::standard : *calendar));
}

size_t since_in(const std::string& units) { return lower_case(units).find(" since "); }

std::optional<Clock> clock_of(const std::string& units, const std::string& calendar) {
  if (since_in(units) == std::string::npos) return std::nullopt;
  return unless_refused([&] {
    const TimeCode code(units, calendar);
    const Instant origin = code.instant(Number::of_whole(0));
    return Clock{static_cast<Exact>(code.instant(Number::of_whole(1)) - origin),
                 static_cast<Exact>(origin - instant_of({2000}, code.calendar()))};
  });
}

std::string inherited_text(const Header& header, const Variable& variable, const char* name) {
  if (variable.attributes.find(name) != nullptr) return variable.text(name);
  for (const Variable& other : header.variables) {
    if (other.group != variable.group || other.dimensions.size() + 1 != variable.dimensions.size()) continue;
    if (other.text("bounds") == variable.name() || other.text("climatology") == variable.name())
      return other.text(name);
  }
  return "";
}

// Classic files have no unsigned types, and say it with an attribute.
DataType meant_type(const Variable& variable) {
  const std::string name = variable.type.name();
  const std::string is_unsigned = variable.text("_Unsigned");
  if (is_unsigned == "true" && name.starts_with("int")) return simple_type_named('u' + name).value();
  if (is_unsigned == "false" && name.starts_with("uint")) return simple_type_named(name.substr(1)).value();
  return variable.type;
}

void read_packing(const Variable& variable, Encoding& encoding) {
  ArrayMetadata array;
  array.type = meant_type(variable);
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (Json value : items_of(variable.attributes.get(name))) {
      if (value.is_number() && value.real() == 0) value = 0;  // Or -0 would tell two files apart.
      // With _Unsigned, writers give the value with either sign.
      auto element = as_element(value, array.type);
      if (!element) element = as_element(value, variable.type);
      if (element && std::count(array.missing.begin(), array.missing.end(), *element) == 0)
        array.missing.push_back(*element);
    }
  }
  // A scale or an offset that is not one number is passed on, but not applied.
  Json factors;
  const auto take = [&](const char* name) -> std::optional<Type> {
    if (!variable.attributes.get(name).is_number()) return std::nullopt;
    factors.set(name, variable.attributes.get(name));
    return variable.attribute_types.at(name);
  };
  const auto scale_type = take("scale_factor");
  const auto offset_type = take("add_offset");
  encoding.packing = Packing::of(array, factors);
  encoding.is_packed = scale_type || offset_type;

  const DataType& type = variable.type;
  if (!encoding.is_packed) {
    encoding.is_single = type.size <= 2 || type.code == Type::float32;
  } else if (scale_type == Type::float32) {
    encoding.is_single =
        !offset_type || (offset_type == Type::float32 && !(type.is_integer() && type.size == 4));
  }
}

// The longest unit in which the ticks and the reference dates of all are whole numbers.
void choose_time_unit(const std::vector<const Encoding*>& all, Encoding& common) {
  const auto suits = [&](Exact tick) {
    return std::all_of(all.begin(), all.end(), [&](const Encoding* one) {
      return std::fmod(one->clock->tick, tick) == 0 &&
             std::fmod(one->clock->origin - common.clock->origin, tick) == 0;
    });
  };
  for (const auto& [name, tick] : time_units) {
    if (suits(common.clock->tick)) return;
    if (!suits(tick)) continue;
    common.clock->tick = tick;
    common.units = name + common.units.substr(since_in(common.units));
  }
}

// Calls visit(the place, the value) for each element.
template <class Visit>
void visit_decoded(const Encoding& encoding, Bytes stored, const Visit& visit) {
  // Packing computes in float64. Where xarray computes in float32, it is left only to mask.
  Packing packing = encoding.packing;
  const bool scales_here = encoding.is_packed && encoding.is_single;
  const auto scale = static_cast<float>(scales_here ? std::exchange(packing.scale, 1) : 1);
  const auto offset = static_cast<float>(scales_here ? std::exchange(packing.offset, 0) : 0);
  const DataType& type = packing.stored;
  if (encoding.clock && type.code == Type::int64)
    packing.missing.push_back(missing_element(Type::datetime).value());
  const bool may_round = !encoding.is_packed && type.is_integer() && type.size == sizeof(int64_t);

  const ElementPacker unpacker(type, packing, Type::float64, Direction::read);
  constexpr size_t batch = 1024;
  double reals[batch];
  const size_t count = stored.size() / type.size;
  for (size_t i = 0; i < count; ++i) {
    const Byte* element = stored.data() + i * type.size;
    if (i % batch == 0) unpacker.convert(element, reinterpret_cast<Byte*>(reals), std::min(batch, count - i));
    const double real = reals[i % batch];
    if (may_round && !std::isnan(real)) {
      visit(i, type.code == Type::int64 ? Exact(load<int64_t>(element)) : Exact(load<uint64_t>(element)));
    } else {
      visit(i, scales_here ? static_cast<float>(real) * scale + offset : real);
    }
  }
}

template <class Out>
void recode_as(const Encoding& from, Bytes stored, const Encoding& common, Byte* out) {
  const Exact factor = from.clock ? from.clock->tick / common.clock->tick : 1;
  const Exact shift = from.clock ? (from.clock->origin - common.clock->origin) / common.clock->tick : 0;
  const bool must_be_exact = from.type().is_integer() && !from.is_packed;
  visit_decoded(from, stored, [&](size_t i, Exact value) {
    if (from.clock) value = value * factor + shift;
    if (std::is_integral_v<Out> && std::isnan(value)) value = not_a_time;
    Out result{};
    const bool fits = cast_number(value, result);
    if (must_be_exact && !std::isnan(value) && (!fits || result != value)) {
      throw Error(Kind::out_of_range, "the value ",
                  attribute_number(from.type().code, &stored[i * from.type().size]).compact(),
                  " does not fit ", common.type().name(),
                  ", which the files need since they store this variable in different ways");
    }
    store(out + i * sizeof result, result);
  });
}

// Valid ranges are in stored units, so they are converted as the values are.
Json recode_range(const Json& range, Type type, Encoding from, const Encoding& common) {
  from.packing.missing.clear();
  const std::string stored = attribute_elements(range, type).value();
  std::vector<Byte> limits(items_of(range).size() * common.type().size);
  recode(from, as_bytes(stored), common, limits.data());
  Json value = attribute_value(common.type().code, limits);
  if (!value.is_list()) return value;
  Json::List sorted = value.list();  // a negative scale reverses them
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Json& a, const Json& b) { return a.real() < b.real(); });
  return sorted;
}

}  // namespace

std::vector<Exact> Encoding::decode(Bytes stored) const {
  std::vector<Exact> values;
  visit_decoded(*this, stored, [&](size_t, Exact value) { values.push_back(value); });
  return values;
}

Encoding encoding_of(const Header& header, const Variable& variable) {
  Encoding encoding;
  encoding.packing.stored = variable.type;
  encoding.units = inherited_text(header, variable, "units");
  encoding.calendar = lower_case(inherited_text(header, variable, "calendar"));
  if (!is_number(variable.type)) return encoding;
  encoding.clock = clock_of(encoding.units, encoding.calendar);
  read_packing(variable, encoding);
  return encoding;
}

std::string conflict_between(const Encoding& one, const Encoding& other) {
  if (one.type() != other.type() && !(is_number(one.type()) && is_number(other.type())))
    return "different types";
  if (one.units != other.units && !(one.clock && other.clock))
    return concat("the units ", quote(one.units), " and ", quote(other.units));
  if (calendar_family(one.calendar) != calendar_family(other.calendar) ||
      one.clock.has_value() != other.clock.has_value())
    return concat("the calendars ", quote(one.calendar), " and ", quote(other.calendar));
  return "";
}

std::optional<Encoding> common_encoding(const std::vector<const Encoding*>& all, bool unpack) {
  const Encoding& first = *all[0];
  bool agree = true;
  bool are_whole = true;
  bool are_single = true;
  for (const Encoding* one : all) {
    agree &= one->packing == first.packing && one->clock == first.clock;
    are_whole &= one->type().is_integer() && !one->is_packed && (one->packing.missing.empty() || one->clock);
    are_single &= one->is_single && !one->clock;
  }
  if (agree && !(unpack && first.is_packed)) return std::nullopt;

  Encoding common;
  common.packing.stored = are_whole ? Type::int64 : are_single ? Type::float32 : Type::float64;
  common.units = first.units;
  common.clock = first.clock;
  if (common.clock) choose_time_unit(all, common);
  return common;
}

void describe_as(Variable& variable, const Encoding& from, const Encoding& common) {
  for (const char* name : {"_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned"})
    variable.attributes.erase(name);
  const Json before = variable.attributes;
  for (const auto& [name, value] : before.object()) {
    if (name == "units" && common.clock) variable.attributes.set(name, common.units);
    if (name.starts_with("valid_") && variable.attribute_types.at(name) == variable.type.code)
      variable.set_attribute(name, common.type().code, recode_range(value, variable.type.code, from, common));
  }
  variable.type = common.type();
  variable.enumeration = {};
  if (variable.type.is_real() && !common.clock)
    variable.set_attribute("_FillValue", variable.type.code, std::numeric_limits<double>::quiet_NaN());
}

void recode(const Encoding& from, Bytes stored, const Encoding& common, Byte* out) {
  if (common.type().code == Type::int64) return recode_as<int64_t>(from, stored, common, out);
  if (common.type().code == Type::float32) return recode_as<float>(from, stored, common, out);
  recode_as<double>(from, stored, common, out);
}

}  // namespace zarr::core::netcdf
