// Where some elements lie in memory, and copying them to and from a message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace zarr::mpi {

using Shape = std::vector<int64_t>;

inline int64_t volume_of(const Shape& shape) {
  int64_t volume = 1;
  for (const int64_t length : shape) volume *= length;
  return volume;
}

// Every combination of the axes' offsets, in C order. All are in bytes.
class Pattern {
 public:
  struct Axis {
    int64_t count;
    int64_t stride;
    Shape offsets = {};  // in place of the stride

    int64_t offset(int64_t i) const { return offsets.empty() ? i * stride : offsets[i]; }
  };

  Pattern(int64_t base, std::vector<Axis> axes);

  int64_t count() const { return count_; }

  // Calls visit(offset of a row, the last axis, first, count) for `count` elements from `first`.
  template <class Visit>
  void visit_rows(int64_t first, int64_t count, const Visit& visit) const {
    const Axis& row = axes_.back();
    for (int64_t number = first / row.count, begin = first % row.count; count > 0; ++number, begin = 0) {
      int64_t offset = base_;
      int64_t rest = number;
      for (size_t axis = axes_.size() - 1; axis-- > 1; rest /= axes_[axis].count)
        offset += axes_[axis].offset(rest % axes_[axis].count);
      if (axes_.size() > 1) offset += axes_[0].offset(rest);
      const int64_t length = count < row.count - begin ? count : row.count - begin;
      visit(offset, row, begin, length);
      count -= length;
    }
  }

 private:
  int64_t base_;
  std::vector<Axis> axes_;  // at least one
  int64_t count_ = 1;
};

// Some consecutive elements of a stream.
struct Run {
  int64_t begin;
  int64_t end;
};

// The elements that travel between this rank and one other in one round.
struct Stream {
  int peer = 0;
  int64_t count = 0;
  std::vector<Pattern> patterns = {};
  std::vector<Run> outranked = {};  // in order; a lower rank gives these too, so scatter() leaves them out
};

// Walks through a stream, a few elements at a time.
class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(const Stream& stream) : pattern_(stream.patterns.data()), outranked_(stream.outranked) {}

  void gather(const std::byte* memory, size_t element_bytes, int64_t count, std::byte* dense);
  void scatter(const std::byte* dense, size_t element_bytes, int64_t count, std::byte* memory);

 private:
  template <class Copy>
  void walk(size_t element_bytes, int64_t count, const Copy& copy);

  const Pattern* pattern_ = nullptr;
  int64_t done_ = 0;  // of that pattern
  int64_t scattered_ = 0;
  std::span<const Run> outranked_;  // those that end after that
};

}  // namespace zarr::mpi
