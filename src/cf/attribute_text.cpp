#include "cf/attribute_text.h"

#include <algorithm>

#include "base/error.h"

namespace zarr::core {
namespace {

constexpr std::string_view attributes_of_text[] = {
    "units",         "long_name",   "standard_name", "calendar",  "axis",        "positive",   "cell_methods",
    "comment",       "title",       "history",       "source",    "institution", "references", "Conventions",
    "flag_meanings", "featureType", "cf_role",       "_Unsigned", "_Encoding"};

constexpr std::string_view attributes_of_numbers[] = {
    "scale_factor", "add_offset",  "_FillValue",   "missing_value", "valid_min",
    "valid_max",    "valid_range", "actual_range", "flag_values",   "flag_masks"};

bool is_one_of(std::string_view key, std::span<const std::string_view> names) {
  return std::find(names.begin(), names.end(), key) != names.end();
}

Json parse_or_null(std::string_view text) {
  return unless_refused([&] { return Json::parse(text); }).value_or(Json());
}

// Also "nan", ".5", "+3" and "0,100".
Json parse_typed_numbers(std::string_view text) {
  Json::List numbers;
  for (std::string_view word : split(text, ',')) {
    word = trim(word);
    if (word.starts_with('+')) word.remove_prefix(1);
    const auto real = parse_number<double>(word);
    if (const Json exact = parse_or_null(word); exact.is_number()) {
      numbers.push_back(exact);
    } else if (real) {
      numbers.emplace_back(*real);
    } else {
      return {};
    }
  }
  return numbers.size() == 1 ? numbers[0] : Json(numbers);
}

}  // namespace

Json parse_attribute_text(std::string_view key, std::string_view text, const Json& old) {
  Json value = parse_or_null(text);
  if (value.is_string()) return value;
  if (is_one_of(key, attributes_of_text)) return text;
  if (value.is_list() || value.is_object()) return value;
  const bool has_numbers =
      old.is_number() || (old.is_list() && !old.list().empty() && old.list()[0].is_number());
  if (!text.empty() && (is_one_of(key, attributes_of_numbers) || has_numbers)) {
    if (Json numbers = parse_typed_numbers(text); !numbers.is_null()) return numbers;
  }
  const bool ends_in_zero = text.find('.') != std::string_view::npos && text.ends_with('0') &&
                            !text.ends_with(".0") && text.find_first_of("eE") == std::string_view::npos;
  return value.is_null() || old.is_string() || ends_in_zero ? Json(text) : value;
}

}  // namespace zarr::core
