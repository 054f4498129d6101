// One element as text, for people, JSON or a CSV cell. An element is its bytes in memory, or for strings of
// any length their text.
#pragma once

#include "base/elements/data_type.h"
#include "base/function_ref.h"
#include "base/json/json.h"
#include "cli/wording.h"

namespace zarrctl {

// Safe on a terminal. Strings are in quotes.
std::string readable_element(const DataType& type, std::string_view element);

// Strict JSON: what it has no number for is a string, such as "NaN". Unlike in a fill value, dates are text
// and reals have the fewest digits of their own type.
Json json_element(const DataType& type, std::string_view element);

// Neither quoted nor escaped: numbers and dates as they are read back, text as UTF-8, bytes as bytes.
// Not for structs.
std::string bare_element(const DataType& type, std::string_view element);

// Visits each value in a struct in order, at any depth. An element of another type is its one value.
void flatten_element(const DataType& type, std::string_view element,
                     FunctionRef<void(const DataType&, std::string_view)> visit);

inline bool is_unicode(const DataType& type) {
  return type.code == Type::string || type.code == Type::fixed_utf32;
}

inline bool is_bytes(const DataType& type) {
  return type.code == Type::bytes || type.code == Type::fixed_bytes || type.code == Type::raw;
}

}  // namespace zarrctl
