// One element in JSON, as fill values and the settings of some codecs spell it.
#pragma once

#include <string>

#include "base/elements/numeric.h"
#include "base/json/json.h"

namespace zarr::core {

// Returns the element's bytes in memory, or for strings their text. Accepts the spellings of both
// formats and of known writers. Null and 0 stand for the zero of every type.
std::string parse_element(const Json& json, const DataType& type);

Json print_element(std::string_view element, const DataType& type, int format);

// As cast_number(), and exact for every int64 and uint64.
template <class T>
bool cast_json_number(const Json& number, T& to) {
  if (const auto small = parse_number<int64_t>(number.number_text())) return cast_number(*small, to);
  if (const auto large = parse_number<uint64_t>(number.number_text())) return cast_number(*large, to);
  return cast_number(number.real(), to);
}

std::string zero_element(const DataType& type);
// NaN for reals and complex, not-a-time for times; empty for the other types.
std::optional<std::string> missing_element(const DataType& type);

}  // namespace zarr::core
