// Carries values from one encoding to another without changing them. The encodings must not conflict.
#pragma once

#include "cf/encoding.h"

namespace zarr::core {

// Whatever is missing or invalid in `from` is masked in `to` too, and nothing else is. Throws
// Kind::out_of_range for a value that `to` would change or mask.
void recode(const Encoding& from, Bytes elements, const Encoding& to, Byte* out);

// Whether two unpacked values are the same, but for the rounding of a packing or of a unit of time.
bool is_same_value(const Encoding& one, const Number& ours, const Encoding& other, const Number& theirs);

// Whether both hold the same values, dates or texts, and are masked in the same places.
bool are_same_values(const Encoding& one, Bytes ours, const Encoding& other, Bytes theirs);

// One that holds the values of all. It is the first if the stored numbers can stay as they are, and has no
// packing otherwise or if `unpack` is set. Times keep the first one's reference date.
Encoding common_encoding(std::span<const Encoding* const> all, bool unpack);

}  // namespace zarr::core
