#include "base/memory/byte_planes.h"

#include <array>
#include <vector>

#include "base/vectorise.h"

namespace zarr::core {
namespace {

// With the width a constant, the compiler turns these loops into vector shuffles.
template <size_t Width>
[[gnu::always_inline]] inline void split_fixed(const Byte* __restrict elements, size_t count,
                                               Byte* __restrict planes) {
  ZARR_INDEPENDENT_ITERATIONS
  for (size_t i = 0; i < count; ++i) {
    for (size_t byte = 0; byte < Width; ++byte) planes[byte * count + i] = elements[i * Width + byte];
  }
}

template <size_t Width>
[[gnu::always_inline]] inline void join_fixed(const Byte* const* planes, size_t first, size_t count,
                                              Byte* __restrict elements) {
  std::array<const Byte*, Width> from{};
  for (size_t byte = 0; byte < Width; ++byte) from[byte] = planes[byte] + first;
  ZARR_INDEPENDENT_ITERATIONS
  for (size_t i = 0; i < count; ++i) {
    for (size_t byte = 0; byte < Width; ++byte) elements[i * Width + byte] = from[byte][i];
  }
}

ZARR_VECTORISED void split_planes(const Byte* elements, size_t width, size_t count, Byte* planes) {
  if (width == 2) return split_fixed<2>(elements, count, planes);
  if (width == 4) return split_fixed<4>(elements, count, planes);
  if (width == 8) return split_fixed<8>(elements, count, planes);
  for (size_t byte = 0; byte < width; ++byte) {
    for (size_t i = 0; i < count; ++i) planes[byte * count + i] = elements[i * width + byte];
  }
}

}  // namespace

void shuffle(Bytes elements, size_t width, Byte* planes) {
  const size_t count = elements.size() / width;
  if (count > 0) split_planes(elements.data(), width, count, planes);
  copy_bytes(elements.subspan(count * width), planes + count * width);
}

void unshuffle(Bytes planes, size_t width, Byte* elements) {
  const size_t count = planes.size() / width;
  std::vector<const Byte*> starts(count > 0 ? width : 0);
  for (size_t byte = 0; byte < starts.size(); ++byte) starts[byte] = &planes[byte * count];
  join_planes(starts, 0, count, elements);
  copy_bytes(planes.subspan(count * width), elements + count * width);
}

ZARR_VECTORISED void join_planes(std::span<const Byte* const> planes, size_t first, size_t count,
                                 Byte* elements) {
  const size_t width = planes.size();
  if (width == 1) return copy_bytes({planes[0] + first, count}, elements);
  if (width == 2) return join_fixed<2>(planes.data(), first, count, elements);
  if (width == 4) return join_fixed<4>(planes.data(), first, count, elements);
  if (width == 8) return join_fixed<8>(planes.data(), first, count, elements);
  for (size_t byte = 0; byte < width; ++byte) {
    const Byte* from = planes[byte] + first;
    for (size_t i = 0; i < count; ++i) elements[i * width + byte] = from[i];
  }
}

}  // namespace zarr::core
