#include "metadata/meaning.h"

#include <algorithm>

#include "metadata/missing_value.h"
#include "metadata/v2.h"

namespace zarr::core {
namespace {

// Another writer may spell the same number differently.
bool is_same_value(const Json& a, const Json& b) {
  if (a == b) return true;
  if (a.is_list() && b.is_list())
    return std::equal(a.list().begin(), a.list().end(), b.list().begin(), b.list().end(), is_same_value);
  // A double cannot tell large integers apart.
  const auto is_integer = [](const Json& json) {
    return json.number_text().find_first_of(".eE") == std::string::npos;
  };
  return a.is_number() && b.is_number() && !(is_integer(a) && is_integer(b)) && a.real() == b.real();
}

bool any_differs(const Json& before, const Json& after, std::initializer_list<std::string_view> keys) {
  return !std::all_of(keys.begin(), keys.end(),
                      [&](std::string_view key) { return is_same_value(before.get(key), after.get(key)); });
}

bool is_replaced(const Json& before, const Json& after, std::string_view key) {
  return before.find(key) != nullptr && any_differs(before, after, {key});
}

}  // namespace

bool changes_decoding(const Json& before, const Json& after) {
  const Json& units = before.get("units");
  const bool are_times = units.is_string() && units.string().find(" since ") != std::string::npos;
  return (are_times && any_differs(before, after, {"units", "calendar"})) ||
         is_replaced(before, after, v2_dimensions_attribute) ||
         any_differs(before, after,
                     {"scale_factor", "add_offset", "_Unsigned", "_Encoding", "dtype", missing_attribute,
                      older_missing_attribute});
}

bool changes_description(const Json& before, const Json& after) {
  const std::string_view keys[] = {"units",         "positive",  "flag_values", "flag_masks",
                                   "flag_meanings", "valid_min", "valid_max",   "valid_range"};
  return std::any_of(std::begin(keys), std::end(keys),
                     [&](std::string_view key) { return is_replaced(before, after, key); });
}

}  // namespace zarr::core
