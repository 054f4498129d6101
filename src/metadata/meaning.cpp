#include "metadata/meaning.h"

#include <algorithm>

#include "metadata/missing_value.h"
#include "metadata/v2.h"

namespace zarr::core {
namespace {

// Another writer may spell the same number differently.
bool is_same_value(const Json& a, const Json& b) {
  return a == b || (a.is_number() && b.is_number() && a.real() == b.real());
}

bool any_differs(const Json& before, const Json& after, std::initializer_list<std::string_view> keys) {
  return !std::all_of(keys.begin(), keys.end(),
                      [&](std::string_view key) { return is_same_value(before.get(key), after.get(key)); });
}

}  // namespace

bool changes_decoding(const Json& before, const Json& after) {
  const Json& units = before.get("units");
  const bool are_times = units.is_string() && units.string().find(" since ") != std::string::npos;
  return (are_times && any_differs(before, after, {"units", "calendar"})) ||
         any_differs(before, after,
                     {"scale_factor", "add_offset", "_Unsigned", missing_attribute, older_missing_attribute});
}

bool changes_meaning(const Json& before, const Json& after) {
  // A reader that lacks one of these knows less, but nothing false.
  const auto is_replaced = [&](std::string_view key) {
    return before.find(key) != nullptr && any_differs(before, after, {key});
  };
  const std::string_view descriptive[] = {"units",         "flag_values", "flag_masks",
                                          "flag_meanings", "positive",    v2_dimensions_attribute};
  return changes_decoding(before, after) ||
         any_differs(before, after, {"valid_min", "valid_max", "valid_range", "_Encoding", "dtype"}) ||
         std::any_of(std::begin(descriptive), std::end(descriptive), is_replaced);
}

}  // namespace zarr::core
