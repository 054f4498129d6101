// Where the codecs cannot store the fill value, a stored chunk holds another value past the array's edge.
// That padding must not become data when the array grows.
#pragma once

#include "chunks/array_snapshot.h"

namespace zarr::core {

// Throws Kind::invalid_argument if a step along `axis`, from `first_step` on, would show padding. What this
// process has not written is judged by its values, since another process may have written it.
void require_no_padding_shown(const ArraySnapshot& array, size_t axis, int64_t first_step);

}  // namespace zarr::core
