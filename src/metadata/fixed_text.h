// Strings in elements of a fixed width: bytes or UTF-32, padded with zeros.
#pragma once

#include <string>

#include "base/elements/data_type.h"

namespace zarr::core {

// Throws Kind::out_of_range if `text` is too long, and Kind::invalid_argument if it should be UTF-8
// and is not.
void pack_fixed_text(std::string_view text, const DataType& type, Byte* element);

// Appends the element without its padding; UTF-32 as UTF-8.
void unpack_fixed_text(const Byte* element, const DataType& type, std::string& text);

void require_utf8(std::string_view text);

}  // namespace zarr::core
