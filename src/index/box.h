// Boxes, and their sizes.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "index/grid.h"
#include "index/selection.h"

namespace zarr::core {

// Of elements, or of the indices of chunks.
struct Box {
  Shape start;
  Shape count;
};

// In C order.
void visit_box(const Box& box, FunctionRef<void(const Shape&)> visit);

// Widens `bounds` to hold `box` too.
void include_box(std::optional<Box>& bounds, const Box& box);

// What is left of `box` outside all `holes`, as boxes that are not empty and do not overlap.
std::vector<Box> subtract_boxes(const Box& box, std::span<const Box> holes);

// Empty unless the selection is plainly a box.
std::optional<Box> dense_box(const Selection& selection);

// A box, laid out in C order.
Selection select_box(const Box& box, size_t element_bytes);

// It may not fit an integer.
long double size_of_shape(ShapeView shape);
// At most INT64_MAX.
int64_t capped(long double number);

}  // namespace zarr::core
