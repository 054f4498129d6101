// Where a bytes-to-bytes codec puts its result.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "base/memory/buffer.h"

namespace zarr::core {

// A chunk's stored bytes. The pieces lie in `buffers`, in `arena`, or in the caller's memory.
struct Encoded {
  std::vector<Bytes> pieces;
  std::vector<Buffer> buffers;
  Arena arena;
};

class Output {
 public:
  // Into memory that must be filled exactly.
  explicit Output(MutableBytes exact) : space_(exact), limit_(exact.size()), exact_(true) {}
  // Into scratch that grows up to `limit`.
  explicit Output(size_t limit = SIZE_MAX) : limit_(limit) {}

  // The free space, grown to hold `wanted` bytes as far as the limit allows.
  MutableBytes room(size_t wanted);
  // Exactly `count` more bytes, which count as written.
  MutableBytes take(size_t count);
  void commit(size_t count) { size_ += count; }
  // The whole result is `bytes`, which outlive this output.
  void borrow(Bytes bytes);

  // Drives a streaming library. step(room) drops what it wrote from the front of `room`, and returns
  // whether it has finished.
  void pump(size_t first_guess, FunctionRef<bool(MutableBytes&)> step);

  bool is_full_grown() const { return space_.size() >= limit_; }
  [[noreturn]] void overflow() const;

  // Throws if memory that must be filled is not.
  Bytes finish() const;
  Buffer release() && { return std::move(buffer_); }

 private:
  Buffer buffer_;
  MutableBytes space_;
  Bytes borrowed_;
  size_t size_ = 0;
  size_t limit_;
  bool exact_ = false;
};

}  // namespace zarr::core
