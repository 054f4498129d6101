#include "netcdf/encoding.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

#include "cli/escape.h"
#include "cli/failure.h"

namespace zarrctl::netcdf {
namespace {

constexpr Number not_a_number = std::numeric_limits<Number>::quiet_NaN();
constexpr int64_t not_a_time = INT64_MIN;  // as xarray writes it

constexpr std::pair<const char*, Number> time_units[] = {
    {"days", 86400e9},     {"hours", 3600e9},     {"minutes", 60e9}, {"seconds", 1e9},
    {"milliseconds", 1e6}, {"microseconds", 1e3}, {"nanoseconds", 1}};

std::string lowered(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

// One name for the calendars that count the same days.
std::string calendar_family(const std::string& calendar) {
  if (calendar.empty() || calendar == "gregorian" || calendar == "proleptic_gregorian") return "standard";
  return calendar == "365_day" ? "noleap" : calendar == "366_day" ? "all_leap" : calendar;
}

size_t since_in(const std::string& units) { return lowered(units).find(" since "); }

std::optional<Clock> clock_of(const std::string& units, const std::string& calendar) {
  const size_t since = since_in(units);
  std::array<int32_t, ZARR_DATE_PARTS> reference{};
  if (since == std::string::npos ||
      zarr_time_to_parts(units.c_str(), calendar.c_str(), 0, reference.data()) != ZARR_OK)
    return std::nullopt;
  const auto time = [&](const std::string& in, const std::array<int32_t, ZARR_DATE_PARTS>& date) {
    double value = 0;
    return zarr_time_from_parts(in.c_str(), calendar.c_str(), date.data(), &value) == ZARR_OK ? value
                                                                                              : not_a_number;
  };
  // Each of these is a whole number, so nothing is rounded.
  reference.back() = 0;
  const Clock clock{time("nanoseconds since 2000-01-01", {2000, 2, 1}) /
                        time(units.substr(0, since) + " since 2000-01-01", {2000, 2, 1}),
                    time("seconds since 2000-01-01", reference) * 1e9 -
                        time("nanoseconds" + units.substr(since), reference)};
  return std::isfinite(clock.tick + clock.origin) ? std::optional(clock) : std::nullopt;
}

std::string inherited_text(const Header& header, const Variable& variable, const char* name) {
  if (variable.find(name) != nullptr) return variable.text(name);
  for (const Variable& other : header.variables) {
    if (other.group != variable.group || other.dimensions.size() + 1 != variable.dimensions.size()) continue;
    if (other.text("bounds") == variable.name() || other.text("climatology") == variable.name())
      return other.text(name);
  }
  return "";
}

void read_packing(const Variable& variable, Encoding& encoding) {
  const auto read = [&](const char* name, double& value) {
    const Attribute* found = variable.find(name);
    if (found == nullptr || found->numbers.size() != 1) return zarr_dtype{ZARR_STORED};
    value = static_cast<double>(found->numbers[0]);
    return found->type;
  };
  const zarr_dtype scale = read("scale_factor", encoding.scale);
  const zarr_dtype offset = read("add_offset", encoding.offset);
  const size_t bytes = zarr_dtype_bytes(variable.type);
  encoding.is_packed = scale != ZARR_STORED || offset != ZARR_STORED;
  if (!encoding.is_packed) {
    encoding.is_single = bytes <= 2 || variable.type == ZARR_FLOAT32;
  } else if (scale == ZARR_FLOAT32) {
    encoding.is_single =
        offset == ZARR_STORED || (offset == ZARR_FLOAT32 && !(bytes == 4 && is_integer(variable.type)));
  }
}

void read_missing(const Variable& variable, Encoding& encoding) {
  const Number span = std::ldexp(Number{1}, static_cast<int>(8 * variable.element_bytes()));
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (Number value : variable.numbers(name)) {
      if (variable.type == ZARR_FLOAT32) value = static_cast<float>(value);
      if (encoding.type > variable.type && value < 0) value += span;
      if (encoding.type < variable.type && value >= span / 2) value -= span;
      if (!std::isnan(value) && std::count(encoding.missing.begin(), encoding.missing.end(), value) == 0)
        encoding.missing.push_back(value);
    }
  }
}

// The longest unit in which the ticks and the reference dates of all are whole numbers.
void choose_time_unit(const std::vector<const Encoding*>& all, Encoding& common) {
  const auto suits = [&](Number tick) {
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

template <class Stored, class Out>
void recode_as(const Encoding& from, const char* stored, size_t count, const Encoding& common, char* out) {
  const Number factor = from.clock ? from.clock->tick / common.clock->tick : 1;
  const Number shift = from.clock ? (from.clock->origin - common.clock->origin) / common.clock->tick : 0;
  const bool must_be_exact = std::is_integral_v<Out> || (std::is_integral_v<Stored> && !from.is_packed);
  for (size_t i = 0; i < count; ++i) {
    Stored element;
    std::memcpy(&element, stored + i * sizeof element, sizeof element);
    Number value = from.value_of(element);
    if (from.clock) value = value * factor + shift;
    if (std::is_integral_v<Out> && std::isnan(value)) value = not_a_time;
    const bool fits = !std::is_integral_v<Out> || (value >= std::numeric_limits<Out>::lowest() &&
                                                   value <= std::numeric_limits<Out>::max());
    const Out result = fits ? static_cast<Out>(value) : Out();
    if (must_be_exact && !std::isnan(value) && result != value)
      throw Failure("the value " + std::to_string(element) + " does not fit " + from_zarr(common.type)->name +
                    ", which the files need since they store this variable in different ways");
    std::memcpy(out + i * sizeof result, &result, sizeof result);
  }
}

}  // namespace

Number Encoding::value_of(Number stored) const {
  if (std::find(missing.begin(), missing.end(), stored) != missing.end()) return not_a_number;
  if (clock && type == ZARR_INT64 && stored == not_a_time) return not_a_number;
  if (!is_packed) return stored;
  if (is_single) return static_cast<float>(stored) * static_cast<float>(scale) + static_cast<float>(offset);
  return static_cast<double>(stored) * scale + offset;
}

Encoding encoding_of(const Header& header, const Variable& variable) {
  Encoding encoding;
  encoding.type = variable.type;
  encoding.units = inherited_text(header, variable, "units");
  encoding.calendar = lowered(inherited_text(header, variable, "calendar"));
  if (from_zarr(variable.type) == nullptr) return encoding;
  constexpr zarr_dtype to_unsigned = ZARR_UINT8 - ZARR_INT8;
  const std::string is_unsigned = variable.text("_Unsigned");
  if (is_unsigned == "true" && variable.type <= ZARR_INT64) encoding.type += to_unsigned;
  if (is_unsigned == "false" && variable.type >= ZARR_UINT8 && variable.type <= ZARR_UINT64)
    encoding.type -= to_unsigned;
  encoding.clock = clock_of(encoding.units, encoding.calendar);
  read_packing(variable, encoding);
  read_missing(variable, encoding);
  return encoding;
}

std::string conflict_between(const Encoding& one, const Encoding& other) {
  if (one.type != other.type && (from_zarr(one.type) == nullptr || from_zarr(other.type) == nullptr))
    return "different types";
  if (one.units != other.units && !(one.clock && other.clock))
    return "the units " + quote(one.units) + " and " + quote(other.units);
  const std::string calendars[] = {calendar_family(one.calendar), calendar_family(other.calendar)};
  if (calendars[0] != calendars[1] || one.clock.has_value() != other.clock.has_value())
    return "the calendars " + quote(one.calendar) + " and " + quote(other.calendar);
  return "";
}

std::optional<Encoding> common_encoding(const std::vector<const Encoding*>& all, bool unpack) {
  const Encoding& first = *all[0];
  const auto every = [&](auto test) {
    return std::all_of(all.begin(), all.end(), [&](const Encoding* one) { return test(*one); });
  };
  const bool agree = every([&](const Encoding& one) {
    return one.type == first.type && one.scale == first.scale && one.offset == first.offset &&
           one.missing == first.missing && one.clock == first.clock;
  });
  if (agree && !(unpack && first.is_packed)) return std::nullopt;

  Encoding common;
  common.units = first.units;
  common.clock = first.clock;
  if (common.clock) choose_time_unit(all, common);
  if (every([](const Encoding& one) {
        return is_integer(one.type) && !one.is_packed && (one.missing.empty() || one.clock);
      })) {
    common.type = ZARR_INT64;
  } else {
    common.type =
        every([](const Encoding& one) { return one.is_single && !one.clock; }) ? ZARR_FLOAT32 : ZARR_FLOAT64;
  }
  return common;
}

void describe_as(Variable& variable, const Encoding& from, const Encoding& common) {
  for (const char* name : {"_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned"})
    variable.erase(name);
  for (Attribute& attribute : variable.attributes) {
    if (attribute.name == "units" && common.clock) attribute.texts = {common.units};
    // Valid ranges are in stored units.
    if (!attribute.name.starts_with("valid_") || attribute.type != variable.type) continue;
    Encoding unmasked = from;
    unmasked.missing.clear();
    for (Number& limit : attribute.numbers) {
      std::array<char, sizeof(double)> bytes{};
      with_number_type(variable.type, [&](auto element) {
        element = static_cast<decltype(element)>(limit);
        std::memcpy(bytes.data(), &element, sizeof element);
      });
      recode(unmasked, bytes.data(), 1, common, bytes.data());
      limit = number_at(common.type, bytes.data(), 0);
    }
    std::sort(attribute.numbers.begin(), attribute.numbers.end());
    attribute.type = common.type;
  }
  variable.type = common.type;
  variable.enumeration = {};
  if (is_real(common.type) && !common.clock)
    variable.attributes.push_back({"_FillValue", common.type, {}, {not_a_number}});
}

void recode(const Encoding& from, const char* stored, size_t count, const Encoding& common, char* out) {
  with_number_type(from.type, [&](auto zero) {
    using Stored = decltype(zero);
    (common.type == ZARR_INT64     ? recode_as<Stored, int64_t>
     : common.type == ZARR_FLOAT32 ? recode_as<Stored, float>
                                   : recode_as<Stored, double>)(from, stored, count, common, out);
  });
}

}  // namespace zarrctl::netcdf
