// Reads a selection from a source of C-order elements, asking for no more than it needs.
#pragma once

#include "base/source.h"
#include "index/transfer.h"

namespace zarr::core {

void gather(Source& elements, ShapeView shape, size_t element_bytes, const Selection& selection,
            const Target& target, Team& team);

}  // namespace zarr::core
