#include "mpi/pattern.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace zarr::mpi {
namespace {

bool is_evenly_spaced(const Shape& offsets) {
  for (size_t i = 2; i < offsets.size(); ++i) {
    if (offsets[i] - offsets[i - 1] != offsets[1] - offsets[0]) return false;
  }
  return true;
}

// With a constant size, the copy of one element is one move.
template <class Visit>
void with_constant_size(size_t bytes, const Visit& visit) {
  if (bytes == 2) return visit(std::integral_constant<size_t, 2>());
  if (bytes == 4) return visit(std::integral_constant<size_t, 4>());
  if (bytes == 8) return visit(std::integral_constant<size_t, 8>());
  visit(bytes);
}

}  // namespace

// Axes are merged where that keeps the order, so that rows are as long as they can be.
Pattern::Pattern(int64_t base, std::vector<Axis> axes) : base_(base) {
  for (Axis& axis : axes) {
    count_ *= axis.count;
    if (!axis.offsets.empty() && is_evenly_spaced(axis.offsets)) {
      base_ += axis.offsets[0];
      axis = {axis.count, axis.count > 1 ? axis.offsets[1] - axis.offsets[0] : 0};
    }
    if (axis.count == 1) continue;
    if (!axes_.empty() && axes_.back().offsets.empty() && axis.offsets.empty() &&
        axes_.back().stride == axis.stride * axis.count) {
      axes_.back() = {axes_.back().count * axis.count, axis.stride};
    } else {
      axes_.push_back(std::move(axis));
    }
  }
  if (axes_.empty()) axes_.push_back({1, 0});
}

// Calls copy(offset in memory, offset in the message, bytes).
template <class Copy>
void Cursor::walk(size_t element_bytes, int64_t count, const Copy& copy) {
  size_t dense = 0;
  const auto copy_row = [&](int64_t offset, const Pattern::Axis& row, int64_t first, int64_t length) {
    if (row.offsets.empty() && row.stride == static_cast<int64_t>(element_bytes)) {
      copy(offset + row.offset(first), dense, length * element_bytes);
    } else {
      with_constant_size(element_bytes, [&, at = dense](auto size) {
        for (int64_t i = 0; i < length; ++i) copy(offset + row.offset(first + i), at + i * size, size);
      });
    }
    dense += length * element_bytes;
  };
  while (count > 0) {
    const int64_t now = std::min(count, pattern_->count() - done_);
    pattern_->visit_rows(done_, now, copy_row);
    count -= now;
    done_ += now;
    if (done_ < pattern_->count()) continue;
    ++pattern_;
    done_ = 0;
  }
}

void Cursor::gather(const std::byte* memory, size_t element_bytes, int64_t count, std::byte* dense) {
  walk(element_bytes, count,
       [=](int64_t from, size_t to, auto bytes) { std::memcpy(dense + to, memory + from, bytes); });
}

void Cursor::scatter(const std::byte* dense, size_t element_bytes, int64_t count, std::byte* memory) {
  for (const int64_t end = scattered_ + count; scattered_ < end;) {
    const Run next = outranked_.empty() ? Run{end, end} : outranked_.front();
    const bool is_kept = scattered_ < next.begin;
    const int64_t now = std::min(end, is_kept ? next.begin : next.end) - scattered_;
    if (is_kept) {
      walk(element_bytes, now,
           [=](int64_t to, size_t from, auto bytes) { std::memcpy(memory + to, dense + from, bytes); });
    } else {
      walk(element_bytes, now, [](int64_t, size_t, auto) {});
    }
    dense += now * element_bytes;
    scattered_ += now;
    if (!is_kept && scattered_ == next.end) outranked_ = outranked_.subspan(1);
  }
}

}  // namespace zarr::mpi
