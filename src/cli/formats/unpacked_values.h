// Values as xarray shows them: unpacked, with the missing ones marked, and times as dates.
#pragma once

#include "cli/formats/values.h"
#include "tree/array.h"

namespace zarrctl {

// Null if the array has nothing to unpack. `stored` is a part of `array`, and must outlive the result. A
// binary format gets elements of another type, and the others get spellings.
std::unique_ptr<Values> unpack_values(const Values& stored, Array& array, bool is_binary);

}  // namespace zarrctl
