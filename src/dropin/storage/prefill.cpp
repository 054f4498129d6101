#include "dropin/storage/prefill.h"

#include "dropin/storage/elements.h"

namespace zarr::core::dropin {

void Prefill::around(const ArraySnapshot& array, const Slab& slab, FunctionRef<void()> write) {
  Shape shape = array.layout->metadata.shape;
  if (shape.empty()) {
    write();
    filled_ = shape;
    return;
  }
  const size_t lead = leading_axis_;
  bool is_whole = slab.stride[lead] == 1;
  for (size_t axis = 0; axis < shape.size(); ++axis)
    is_whole = is_whole && (axis == lead || slab.count[axis] == shape[axis]);
  const int64_t before = filled_ ? (*filled_)[lead] : 0;
  const int64_t end = std::max(before, slab.end(lead));
  shape[lead] = is_whole ? std::max(before, slab.start[lead]) : end;
  fill_to(array, shape);
  write();
  shape[lead] = end;
  filled_ = std::move(shape);
}

void Prefill::fill_to(const ArraySnapshot& array, const Shape& shape) {
  if (filled_ == shape) return;
  const Shape origin(shape.size());
  std::vector<Box> filled;
  if (filled_ && size_of_shape(*filled_) > 0) filled.push_back({origin, *filled_});
  if (size_of_shape(shape) > 0) {
    for (const Box& box : subtract_boxes({origin, shape}, filled)) fill_box(array, box, element_, {});
  }
  filled_ = shape;
}

}  // namespace zarr::core::dropin
