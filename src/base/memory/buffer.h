// Uninitialised memory that each thread reuses, since fresh pages cost more than most codecs.
#pragma once

#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/threads/fork_safety.h"

namespace zarr::core {

// What each thread keeps of its scratch buffers.
constexpr size_t most_spare_bytes = size_t{64} << 20;

// Lowers that for this thread, for work under a bound on its memory.
class SpareLimit {
 public:
  explicit SpareLimit(size_t bytes);
  ~SpareLimit();
  SpareLimit(const SpareLimit&) = delete;
  SpareLimit& operator=(const SpareLimit&) = delete;

 private:
  size_t outer_;
};

class Buffer {
 public:
  Buffer() = default;
  // Scratch: it may come from, and goes back to, this thread's spare buffers.
  explicit Buffer(size_t size);
  // For memory that is kept long, and so should be no larger than asked.
  static Buffer exactly(size_t size);

  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer();

  Byte* data() const { return data_; }
  size_t size() const { return size_; }
  MutableBytes span() const { return {data_, size_}; }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(reusable_bytes_, other.reusable_bytes_);
  }

  Byte* data_ = nullptr;
  size_t size_ = 0;
  size_t reusable_bytes_ = 0;  // 0: freed, not kept
};

// Many small pieces that live and die together. Any thread may allocate.
class Arena {
 public:
  MutableBytes allocate(size_t size);
  size_t held_bytes() const;

 private:
  mutable Mutex mutex_;
  std::vector<Buffer> blocks_;
  MutableBytes free_;
  size_t held_bytes_ = 0;
};

}  // namespace zarr::core
