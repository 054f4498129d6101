// The share of a selection that lies in a range of a C-order block's bytes.
#pragma once

#include "index/selection.h"

namespace zarr::core {

// The parts are in the block's order, and none is empty. The range must cut no element, and the selection
// must not be pointwise.
std::vector<Selection> parts_in_window(const Selection& selection, ShapeView strides, int64_t begin,
                                       int64_t end);

}  // namespace zarr::core
