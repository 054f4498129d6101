#include "base/axis_order.h"

#include <algorithm>

namespace zarr::core {

std::string either_order(std::string_view c, std::string_view fortran) {
  return concat('\x1c', c, '\x1d', fortran, '\x1e');
}

std::string shown_position(int64_t position) {
  return either_order(concat(position),
                      position < 0 ? concat(position + 1) : concat(static_cast<uint64_t>(position) + 1));
}

std::string shown_step(int64_t step) {
  return concat("step ", shown_position(step), either_order(" (counted from 0)", ""));
}

std::string shown_axis(std::string_view name, size_t axis, size_t rank) {
  return concat("axis ", name.empty() ? either_order(concat(axis), concat(rank - axis)) : quote(name));
}

std::string shown_per_axis(std::vector<std::string> items) {
  const std::string forwards = escape_controls(join(items, ", "));
  std::reverse(items.begin(), items.end());
  return either_order(forwards, escape_controls(join(items, ", ")));
}

std::string shown_shape(std::span<const int64_t> shape) {
  return either_order(concat(shape), concat(std::vector<int64_t>(shape.rbegin(), shape.rend())));
}

std::string wording(std::string_view text, AxisOrder order) {
  std::string result;
  visit_wording(text, order, [&](std::string_view piece) { result += piece; });
  return result;
}

}  // namespace zarr::core
