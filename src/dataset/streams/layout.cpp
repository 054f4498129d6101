#include "dataset/streams/layout.h"

#include "cf/number.h"

namespace zarr::core {

size_t checked_cell_count(const CellBlock& block, size_t element_bytes, size_t bytes) {
  require_no_negative(block.shape);
  const auto count = static_cast<size_t>(element_count(block.shape));
  if (count == 0) return 0;
  Wide lowest = block.offset_bytes;
  Wide end = lowest + element_bytes;
  for (size_t axis = 0; axis < block.shape.size(); ++axis) {
    const Wide reach = Wide{block.stride_bytes[axis]} * (block.shape[axis] - 1);
    (reach < 0 ? lowest : end) += reach;
  }
  if (lowest < 0 || end > Wide{bytes})
    throw Error(Kind::invalid_argument, "the memory layout leaves the buffer of ", bytes, " bytes");
  return count;
}

void for_each_row(const CellBlock& block, FunctionRef<void(int64_t, size_t, int64_t)> visit) {
  const int64_t cells = element_count(block.shape);
  size_t outer = block.shape.size();
  int64_t count = 1;
  int64_t stride = 0;
  for (; outer > 0 && cells > 0; --outer) {
    const int64_t length = block.shape[outer - 1];
    if (count == 1) stride = block.stride_bytes[outer - 1];
    if (length > 1 && Wide{stride} * count != block.stride_bytes[outer - 1]) break;
    count *= length;
  }
  std::array<int64_t, max_rank> index{};
  int64_t offset = block.offset_bytes;
  for (int64_t done = 0; done < cells; done += count) {
    visit(offset, static_cast<size_t>(count), stride);
    for (size_t axis = outer; axis-- > 0;) {
      if (++index[axis] < block.shape[axis]) {
        offset += block.stride_bytes[axis];
        break;
      }
      offset -= (block.shape[axis] - 1) * block.stride_bytes[axis];
      index[axis] = 0;
    }
  }
}

}  // namespace zarr::core
