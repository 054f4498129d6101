// Parts of error messages that read differently in Fortran, which counts from 1 and reverses the axes.
#pragma once

#include "base/text.h"

namespace zarr::core {

enum class AxisOrder { c, fortran };

// Holds both wordings, between the marks that zarr_set_last_error() describes. An Error tells them apart, so
// the results of these functions must go nowhere else.
std::string either_order(std::string_view c, std::string_view fortran);
std::string shown_position(int64_t position);
std::string shown_step(int64_t step);
// By its name, or else by its number.
std::string shown_axis(std::string_view name, size_t axis, size_t rank);
// One item for each axis, with commas between them.
std::string shown_per_axis(std::vector<std::string> items);
std::string shown_shape(std::span<const int64_t> shape);

// An Error passes its parts through this, so that no shape is forgotten.
template <class Part>
decltype(auto) shown_part(const Part& part) {
  if constexpr (std::is_convertible_v<const Part&, std::span<const int64_t>>) {
    return shown_shape(part);
  } else {
    return part;
  }
}

// Calls `use` with the pieces of `text` that are meant for one order. It allocates nothing.
template <class Use>
void visit_wording(std::string_view text, AxisOrder order, const Use& use) {
  for (bool is_meant = true;;) {
    const size_t mark = text.find_first_of("\x1c\x1d\x1e");
    if (is_meant) use(text.substr(0, mark));
    if (mark == std::string_view::npos) return;
    is_meant = text[mark] != (order == AxisOrder::c ? '\x1d' : '\x1c');
    text.remove_prefix(mark + 1);
  }
}

std::string wording(std::string_view text, AxisOrder order);

}  // namespace zarr::core
