#include "base/memory/buffer.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/platform.h"

namespace zarr::core {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool reuse = false;  // so that the sanitizer sees each buffer's true end and lifetime
#else
constexpr bool reuse = true;
#endif

thread_local size_t spare_limit = most_spare_bytes;

Byte* allocate(size_t size) {
  const bool huge = size >= huge_page;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? huge_page : 64, std::max<size_t>(size, 1)) != 0) throw std::bad_alloc();
  if (huge) prefer_huge_pages(memory, size);
  return static_cast<Byte*>(memory);
}

// The allocator keeps freed memory for each thread, which would break a bound on all of them together.
void deallocate(MutableBytes memory) {
  if (spare_limit < most_spare_bytes && memory.size() >= 128 << 10)
    release_pages(memory.data(), memory.size());
  std::free(memory.data());
}

// Four sizes for each power of two, so that chunks of nearly equal size share a buffer.
size_t size_class(size_t size) {
  const size_t unit = std::max<size_t>(std::bit_floor(size) / 4, 1024);
  return std::max(unit, (size + unit - 1) / unit * unit);
}

class Spares {
 public:
  Spares() = default;
  Spares(const Spares&) = delete;
  Spares& operator=(const Spares&) = delete;
  ~Spares() {
    while (count_ > 0) std::free(remove(0).data());
  }

  // The smallest spare of at least `size` and at most twice that; empty if there is none.
  MutableBytes take(size_t size) {
    size_t best = count_;
    for (size_t i = 0; i < count_; ++i) {
      const size_t held = spares_[i].size();
      if (held >= size && held / 2 <= size && (best == count_ || held <= spares_[best].size())) best = i;
    }
    return best == count_ ? MutableBytes() : remove(best);
  }

  void give(MutableBytes memory) {
    if (count_ == spares_.size()) deallocate(remove(0));
    spares_[count_++] = memory;
    bytes_ += memory.size();
    while (bytes_ > spare_limit) deallocate(remove(0));
  }

 private:
  MutableBytes remove(size_t index) {
    const MutableBytes memory = spares_[index];
    for (--count_; index < count_; ++index) spares_[index] = spares_[index + 1];
    bytes_ -= memory.size();
    return memory;
  }

  std::array<MutableBytes, 24> spares_;  // the oldest first
  size_t count_ = 0;
  size_t bytes_ = 0;
};

}  // namespace

SpareLimit::SpareLimit(size_t bytes) : outer_(std::exchange(spare_limit, std::min(bytes, spare_limit))) {}

SpareLimit::~SpareLimit() { spare_limit = outer_; }

Buffer::Buffer(size_t size) : size_(size) {
  if (!reuse || size > spare_limit) {
    data_ = allocate(size);
    return;
  }
  const size_t wanted = size_class(size);
  const MutableBytes spare = per_thread<Spares>().take(wanted);
  data_ = spare.empty() ? allocate(wanted) : spare.data();
  reusable_bytes_ = std::max(wanted, spare.size());
}

Buffer Buffer::exactly(size_t size) {
  Buffer buffer;
  buffer.data_ = allocate(size);
  buffer.size_ = size;
  return buffer;
}

Buffer::~Buffer() {
  try {
    if (reusable_bytes_ > 0) {
      per_thread<Spares>().give({data_, reusable_bytes_});
      return;
    }
  } catch (const std::bad_alloc&) {
    // No memory for this thread's list of spares, so the buffer is freed like any other.
  }
  deallocate(span());
}

MutableBytes Arena::allocate(size_t size) {
  const std::lock_guard lock(mutex_);
  if (size > free_.size()) {
    const size_t usual = std::clamp<size_t>(std::bit_floor(held_bytes_), 4096, huge_page);
    const bool own_block = size > usual / 4;
    const MutableBytes block = blocks_.emplace_back(own_block ? size : usual).span();
    held_bytes_ += block.size();
    if (own_block) return block;
    free_ = block;
  }
  const MutableBytes piece = free_.first(size);
  free_ = free_.subspan(size);
  return piece;
}

size_t Arena::held_bytes() const {
  const std::lock_guard lock(mutex_);
  return held_bytes_;
}

}  // namespace zarr::core
