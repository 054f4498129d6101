// The blocks of a deflate stream (RFC 1951), written from bytes or from literals and matches.
#pragma once

#include <bit>

#include "base/bytes.h"

namespace zarr::core::deflating {

constexpr size_t window_bytes = 32768;
constexpr size_t longest_match = 258;

// A literal is a token with the value of its byte. A match is two: one for its length and one for its
// distance.
using Token = uint32_t;
constexpr Token first_length_token = 256;
constexpr Token first_distance_token = 512;

constexpr Token length_token(uint32_t length) { return first_length_token + length - 3; }

// The low half tells the symbol, and the high half its extra bits.
constexpr Token distance_token(uint32_t distance) {
  const uint32_t back = distance - 1;
  const uint32_t extra_bits = std::bit_width(back | 2) - 2;
  return (first_distance_token + 2 * extra_bits + (back >> extra_bits)) | (back & ((1 << extra_bits) - 1))
                                                                              << 16;
}

// The most that blocks of this many bytes take, with what a writer may touch past their end.
constexpr size_t blocks_bound(size_t bytes) { return bytes + bytes / 256 + 512; }

class BlockWriter {
 public:
  explicit BlockWriter(Byte* to) : next_(to) {}
  // Goes on behind `count` bits that another coder has written.
  BlockWriter(Byte* to, size_t count);

  void write_stored(Bytes bytes, bool is_last);
  // The tokens spell `bytes`, which are stored instead if that is smaller.
  void write_coded(std::span<const Token> tokens, Bytes bytes, bool is_last);

  // Returns the end. Unless the last block was written, any other blocks may follow there.
  Byte* finish(bool is_last);

 private:
  // Up to 56 bits.
  void put(uint64_t bits, unsigned count) {
    pending_ |= bits << pending_count_;
    pending_count_ += count;
    store(next_, pending_);
    next_ += pending_count_ / 8;
    pending_ >>= pending_count_ & 56;
    pending_count_ &= 7;
  }

  Byte* next_;
  uint64_t pending_ = 0;
  unsigned pending_count_ = 0;
};

}  // namespace zarr::core::deflating
