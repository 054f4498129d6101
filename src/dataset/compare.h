// Whether two variables mean the same, however each is stored.
#pragma once

#include "dataset/variable_set.h"

namespace zarr::core {

// These give the rest of a sentence that begins with the name of `ours`, as in `has other values in the
// source`; or "" if there is no difference.

// In all but the values, and the length along `open_axis`.
std::string difference_in_form(const VariablePart& ours, const VariablePart& source,
                               std::optional<size_t> open_axis = {});
// In the values too.
std::string difference_between(const VariablePart& ours, const VariablePart& source);

}  // namespace zarr::core
