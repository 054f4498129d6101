#include "base/memory/transpose.h"

#include <utility>

#include "base/memory/strided_copy.h"

namespace zarr::core {
namespace {

// Every 64-bit processor has vectors of this size.
using Lanes8 [[gnu::vector_size(16)]] = uint8_t;
using Lanes16 [[gnu::vector_size(16)]] = uint16_t;
using Lanes32 [[gnu::vector_size(16)]] = uint32_t;
using Lanes64 [[gnu::vector_size(16)]] = uint64_t;

// Takes lanes from `a` and `b` in turn, beginning with lane `First`.
template <size_t First, class Lanes, size_t... Lane>
Lanes interleave(Lanes a, Lanes b, std::index_sequence<Lane...>) {
  return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * sizeof...(Lane))...);
}

// Interleaving the upper half of the rows with the lower, once for each bit of their number, transposes.
template <class Lanes, size_t Side>
[[gnu::always_inline]] inline void transpose_square(const Byte* from, int64_t from_stride, Byte* to,
                                                    int64_t to_stride) {
  Lanes rows[Side];
  for (size_t i = 0; i < Side; ++i, from += from_stride) rows[i] = load<Lanes>(from);
#pragma GCC unroll 4
  for (size_t bit = 1; bit < Side; bit *= 2) {
    Lanes next[Side];
    for (size_t i = 0; i < Side / 2; ++i) {
      next[2 * i] = interleave<0>(rows[i], rows[i + Side / 2], std::make_index_sequence<Side>());
      next[2 * i + 1] = interleave<Side / 2>(rows[i], rows[i + Side / 2], std::make_index_sequence<Side>());
    }
    for (size_t i = 0; i < Side; ++i) rows[i] = next[i];
  }
  for (size_t i = 0; i < Side; ++i, to += to_stride) store(to, rows[i]);
}

// The last square of a row or column overlaps the one before. Returns false if not even one fits.
template <class Lanes, int64_t Width>
bool transpose_by_squares(const Byte* from, int64_t from_stride, Byte* to, int64_t to_stride, int64_t rows,
                          int64_t columns) {
  constexpr int64_t side = 16 / Width;
  if (rows < side || columns < side) return false;
  for (int64_t band = 0; band < rows; band += side) {
    const int64_t i = std::min(band, rows - side);
    for (int64_t step = 0; step < columns; step += side) {
      const int64_t j = std::min(step, columns - side);
      transpose_square<Lanes, side>(from + i * from_stride + j * Width, from_stride,
                                    to + j * to_stride + i * Width, to_stride);
    }
  }
  return true;
}

}  // namespace

void transpose(const Byte* from, int64_t from_stride, Byte* to, int64_t to_stride, int64_t rows,
               int64_t columns, size_t element_bytes) {
  const auto by_squares = element_bytes == 1   ? transpose_by_squares<Lanes8, 1>
                          : element_bytes == 2 ? transpose_by_squares<Lanes16, 2>
                          : element_bytes == 4 ? transpose_by_squares<Lanes32, 4>
                          : element_bytes == 8 ? transpose_by_squares<Lanes64, 8>
                                               : nullptr;
  if (by_squares != nullptr && by_squares(from, from_stride, to, to_stride, rows, columns)) return;
  // The longer side makes the inner loop.
  const auto width = static_cast<int64_t>(element_bytes);
  Stride outer{rows, from_stride, width};
  Stride inner{columns, width, to_stride};
  if (rows > columns) std::swap(outer, inner);
  with_element_size(element_bytes, [=](auto size) {
    for (int64_t i = 0; i < outer.count; ++i) {
      for (int64_t j = 0; j < inner.count; ++j)
        std::memcpy(to + i * outer.to + j * inner.to, from + i * outer.from + j * inner.from, size);
    }
  });
}

}  // namespace zarr::core
