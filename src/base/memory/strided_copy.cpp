#include "base/memory/strided_copy.h"

#include <algorithm>
#include <cstdlib>

#include "base/memory/transpose.h"

namespace zarr::core {
namespace {

// Each row is likely a cache miss. Without a call for each, the processor overlaps many of them.
void copy_short_rows(const Byte* from, int64_t from_stride, Byte* to, int64_t to_stride, int64_t count,
                     int64_t bytes) {
  constexpr int64_t piece = 16;
  for (int64_t i = 0; i < count; ++i) {
    const Byte* const row = from + i * from_stride;
    Byte* const copy = to + i * to_stride;
#pragma GCC unroll 8
    for (int64_t at = 0; at < 7 * piece; at += piece) {
      if (at + piece >= bytes) break;
      std::memcpy(copy + at, row + at, piece);
    }
    std::memcpy(copy + bytes - piece, row + bytes - piece, piece);
  }
}

void copy_elements(const Byte* from, int64_t from_stride, Byte* to, int64_t to_stride, int64_t count,
                   int64_t bytes) {
  if (to_stride == bytes && from_stride == bytes) {
    std::memcpy(to, from, count * bytes);
  } else if (to_stride == bytes && from_stride == 0) {
    fill_elements(MutableBytes(to, count * bytes), Bytes(from, bytes));
  } else if (bytes > 16 && bytes <= 128) {
    copy_short_rows(from, from_stride, to, to_stride, count, bytes);
  } else {
    with_element_size(bytes, [&](auto size) {
      for (int64_t i = 0; i < count; ++i) std::memcpy(to + i * to_stride, from + i * from_stride, size);
    });
  }
}

}  // namespace

StridedCopy::StridedCopy(std::vector<Stride> axes, size_t element_bytes, const Converter* converter)
    : outer_(std::move(axes)),
      from_bytes_(static_cast<int64_t>(element_bytes)),
      to_bytes_(converter != nullptr ? static_cast<int64_t>(converter->to_bytes) : from_bytes_),
      converter_(converter) {
  std::erase_if(outer_, [](const Stride& axis) { return axis.count == 1; });
  std::sort(outer_.begin(), outer_.end(), [](const Stride& a, const Stride& b) {
    return std::pair(std::abs(a.to), std::abs(a.from)) > std::pair(std::abs(b.to), std::abs(b.from));
  });
  for (size_t i = outer_.size(); i-- > 1;) {
    const Stride inner = outer_[i];
    if (outer_[i - 1].from == inner.from * inner.count && outer_[i - 1].to == inner.to * inner.count) {
      outer_[i - 1] = {outer_[i - 1].count * inner.count, inner.from, inner.to};
      outer_.erase(outer_.begin() + static_cast<ptrdiff_t>(i));
    }
  }
  if (outer_.empty()) {
    row_ = {1, from_bytes_, to_bytes_};
    return;
  }
  row_ = outer_.back();
  outer_.pop_back();
  const auto densest = std::min_element(outer_.begin(), outer_.end(), [](const Stride& a, const Stride& b) {
    return std::abs(a.from) < std::abs(b.from);
  });
  if (densest != outer_.end() && std::abs(densest->from) < std::abs(row_.from) && row_.from != from_bytes_) {
    across_ = *densest;
    outer_.erase(densest);
  }
}

void StridedCopy::walk(size_t axis, const Byte* from, Byte* to) const {
  if (axis == outer_.size())
    return across_.count == 1 ? copy_row(from, to, row_.count) : copy_tiles(from, to);
  const Stride stride = outer_[axis];
  const bool plain_rows = axis + 1 == outer_.size() && across_.count == 1 && converter_ == nullptr &&
                          row_.from == from_bytes_ && row_.to == to_bytes_;
  if (plain_rows)
    return copy_elements(from, stride.from, to, stride.to, stride.count, row_.count * from_bytes_);
  for (int64_t i = 0; i < stride.count; ++i) walk(axis + 1, from + i * stride.from, to + i * stride.to);
}

// In tiles, so that each cache line is used up on both sides before it is evicted.
void StridedCopy::copy_tiles(const Byte* from, Byte* to) const {
  if (across_.from == from_bytes_ && row_.to == to_bytes_ && from_bytes_ <= 16)
    return transpose_tiles(from, to);
  constexpr int64_t tile = 64;
  for (int64_t band = 0; band < across_.count; band += tile) {
    for (int64_t begin = 0; begin < row_.count; begin += tile) {
      for (int64_t i = band; i < std::min(band + tile, across_.count); ++i) {
        copy_row(from + i * across_.from + begin * row_.from, to + i * across_.to + begin * row_.to,
                 std::min(tile, row_.count - begin));
      }
    }
  }
}

// Rows that lie a power of two apart compete for a few lines of the cache, so a tile with many long rows is
// put together on the stack. That is also where a converter finds its runs.
void StridedCopy::transpose_tiles(const Byte* from, Byte* to) const {
  alignas(64) Byte tile[16 << 10];
  const int64_t most_rows = std::min<int64_t>(across_.count, std::max<int64_t>(128 / from_bytes_, 16));
  const int64_t most_length = std::min(row_.count, std::ssize(tile) / from_bytes_ / most_rows);
  const int64_t band = std::ssize(tile) / from_bytes_ / most_length;
  const bool direct = converter_ == nullptr && (across_.count <= 8 || row_.count * to_bytes_ <= 32);
  for (int64_t first = 0; first < across_.count; first += band) {
    const int64_t rows = std::min(band, across_.count - first);
    for (int64_t begin = 0; begin < row_.count; begin += most_length) {
      const int64_t length = std::min(most_length, row_.count - begin);
      const int64_t row_bytes = length * from_bytes_;
      const Byte* const source = from + first * across_.from + begin * row_.from;
      Byte* const target = to + first * across_.to + begin * row_.to;
      transpose(source, row_.from, direct ? target : tile, direct ? across_.to : row_bytes, length, rows,
                from_bytes_);
      if (converter_ != nullptr) {
        for (int64_t i = 0; i < rows; ++i)
          converter_->convert(tile + i * row_bytes, target + i * across_.to, length);
      } else if (!direct) {
        copy_elements(tile, row_bytes, target, across_.to, rows, row_bytes);
      }
    }
  }
}

void StridedCopy::copy_row(const Byte* from, Byte* to, int64_t count) const {
  if (converter_ == nullptr) {
    copy_elements(from, row_.from, to, row_.to, count, from_bytes_);
  } else if (row_.from == from_bytes_ && row_.to == to_bytes_) {
    converter_->convert(from, to, count);
  } else {
    convert_scattered_row(from, to, count);
  }
}

void StridedCopy::convert_scattered_row(const Byte* from, Byte* to, int64_t count) const {
  const int64_t batch = std::clamp<int64_t>(8192 / (from_bytes_ + to_bytes_), 1, std::max<int64_t>(count, 1));
  const Buffer scratch(batch * (from_bytes_ + to_bytes_));
  Byte* const converted = scratch.data() + batch * from_bytes_;
  for (int64_t done = 0; done < count; done += batch) {
    const int64_t now = std::min(batch, count - done);
    copy_elements(from + done * row_.from, row_.from, scratch.data(), from_bytes_, now, from_bytes_);
    converter_->convert(scratch.data(), converted, now);
    copy_elements(converted, to_bytes_, to + done * row_.to, row_.to, now, to_bytes_);
  }
}

void fill_elements(MutableBytes to, Bytes element) {
  if (to.empty()) return;
  // Doubles a pattern until it is large, yet still in the first cache, and then repeats that.
  copy_bytes(element, to.data());
  size_t pattern = element.size();
  for (size_t done = pattern; done < to.size();) {
    const size_t now = std::min(pattern, to.size() - done);
    std::memcpy(to.data() + done, to.data(), now);
    done += now;
    if (pattern < 8192) pattern = done;
  }
}

bool all_equal(Bytes elements, Bytes element, const DataType& type) {
  if (type.is_variable()) {
    for (size_t at = 0; at < elements.size(); at += sizeof(StringCell)) {
      if (load<StringCell>(&elements[at]) != load<StringCell>(element.data())) return false;
    }
    return true;
  }
  // The first equals `element`, and each equals the next.
  return elements.empty() || (std::memcmp(elements.data(), element.data(), element.size()) == 0 &&
                              std::memcmp(elements.data(), elements.data() + element.size(),
                                          elements.size() - element.size()) == 0);
}

}  // namespace zarr::core
