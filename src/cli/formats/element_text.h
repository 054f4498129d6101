// One element as text, for people, JSON or a CSV cell.
#pragma once

#include "cli/formats/element_type.h"

namespace zarrctl {

// Safe on a terminal. Strings are in quotes.
std::string readable_element(const ElementType& type, std::string_view element);

// Strict JSON: what it has no number for is a string, such as "NaN".
std::string json_element(const ElementType& type, std::string_view element);

// Neither quoted nor escaped: numbers and dates as they are read back, text as UTF-8, bytes as bytes.
// Not for structs.
std::string bare_element(const ElementType& type, std::string_view element);

inline bool is_text(const ElementType& type) {
  return type.code == ZARR_STRING || type.code == ZARR_FIXED_UTF32;
}

inline bool is_bytes(const ElementType& type) {
  return type.code == ZARR_BYTES || type.code == ZARR_FIXED_BYTES || type.code == ZARR_RAW;
}

}  // namespace zarrctl
