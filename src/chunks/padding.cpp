#include "chunks/padding.h"

#include "base/memory/strided_copy.h"
#include "chunks/chunk_io.h"
#include "index/split.h"

namespace zarr::core {
namespace {

// `box` lies in one chunk.
bool may_be_padding(const ArraySnapshot& array, const Layout& layout, const Box& box) {
  const DataType& type = layout.metadata.type;
  const Buffer elements(byte_count(box.count, type.size));
  try {
    array.io->read(array, select_box(box, type.size), {elements.data()}, {.uses_cache = false});
  } catch (const Error& error) {
    if (error.kind() != Kind::not_found) throw;
    return false;
  }
  const Bytes first = elements.span().first(type.size);
  return all_equal(elements.span(), first, type) && !all_equal(first, layout.fill.bytes(), type);
}

void require_no_padding_in(const ArraySnapshot& array, const Layout& layout, const Box& box, size_t axis) {
  const Grid units = layout.unit_grid();
  const Selection selection = select_box(box, 1);
  const Split split(units, selection);
  for (size_t number = 0; number < split.size(); ++number) {
    const Shape origin = units.chunk_start(split.index(number));
    Box slice = *dense_box(split.part(number));
    for (size_t i = 0; i < origin.size(); ++i) slice.start[i] += origin[i];
    const int64_t end = slice.start[axis] + std::exchange(slice.count[axis], 1);
    // A chunk's first step is never padding.
    for (int64_t& step = slice.start[axis]; step < end; ++step) {
      if (step > origin[axis] && may_be_padding(array, layout, slice))
        array.store().fail(Kind::invalid_argument, array.path, "it was not written whole at ",
                           shown_step(step), ", and its codecs cannot store the fill value");
    }
  }
}

}  // namespace

void require_no_padding_shown(const ArraySnapshot& array, size_t axis, int64_t first_step) {
  const auto& layout = array.layout;
  if (!layout->cannot_store_fill() || layout->largest_unit()[axis] == 1) return;
  Box open{Shape(layout->metadata.rank()), layout->metadata.shape};
  open.start[axis] = first_step;
  open.count[axis] -= first_step;
  const std::vector<Box> unwritten = subtract_boxes(open, array.io->written_boxes(array.path));
  for (const Box& box : unwritten) require_no_padding_in(array, *layout, box, axis);
}

}  // namespace zarr::core
