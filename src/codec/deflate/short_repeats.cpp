// A greedy coder that takes the latest repeat of three bytes or more. Whether a byte starts one is as good as
// random, so it works without branches: it finds the match at every position of a batch, and then steps
// through them.
#include <algorithm>
#include <array>
#include <utility>

#include "base/threads/fork_safety.h"
#include "base/vectorise.h"
#include "codec/deflate/coders.h"

namespace zarr::core::deflating {
namespace {

constexpr size_t batch_bytes = 1024;
constexpr size_t block_tokens = 32768;
constexpr size_t longest_seen = 7;  // in a batch; such a match may go on

struct Matcher {
  std::array<uint16_t, 1 << 16> latest;  // by the hash of three bytes: the low bits of their position

  // For each position of a batch.
  std::array<uint16_t, batch_bytes> hashes;
  std::array<uint16_t, batch_bytes> distances;
  std::array<uint8_t, batch_bytes + 8> steps;  // 1 for a literal
  std::array<Token, batch_bytes + 8> first_tokens;

  std::array<Token, block_tokens + batch_bytes + 2 * longest_seen> tokens;
};

// `at` is `position` bytes into its stripe, and 7 more bytes follow the batch. Each loop does one thing, so
// that those without a table are vectorised.
ZARR_VECTORISED void match_batch(const Byte* __restrict at, size_t position, uint16_t count,
                                 Matcher& __restrict m) {
  for (size_t i = 0; i < count; ++i)
    m.hashes[i] = (at[i] * 0x9e37) ^ (at[i + 1] * 0x7f4b + at[i + 2] * 0x2c1b);
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i) m.distances[i] = std::exchange(m.latest[m.hashes[i]], position + i);
  // A stale entry gives some distance that is allowed, where the bytes will differ.
  const auto first = static_cast<uint16_t>(position);
  const auto history = static_cast<uint16_t>(std::min(position, window_bytes));
  for (uint16_t i = 0; i < count; ++i) {
    const uint16_t distance = static_cast<uint16_t>(first + i - m.distances[i] - 1) % window_bytes + 1;
    m.distances[i] = std::min<uint16_t>(distance, history + i);
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < count; ++i)
    m.steps[i] =
        std::countr_zero((load<uint64_t>(at + i) ^ load<uint64_t>(at + i - m.distances[i])) | 1ULL << 63);
  for (size_t i = 0; i < count; ++i) {
    const uint8_t length = m.steps[i] / 8;
    const Token literal = at[i];
    m.first_tokens[i] = length < 3 ? literal : length_token(length);
    m.steps[i] = length < 3 ? 1 : length;
  }
}

size_t full_length(Bytes rest, size_t distance) {
  const Byte* const earlier = rest.data() - distance;
  const size_t most = std::min(rest.size(), longest_match);
  size_t length = longest_seen;
  for (; length + 8 <= most; length += 8) {
    const uint64_t difference = load<uint64_t>(&rest[length]) ^ load<uint64_t>(earlier + length);
    if (difference != 0) return length + std::countr_zero(difference) / 8;
  }
  while (length < most && rest[length] == earlier[length]) ++length;
  return length;
}

}  // namespace

size_t code_short_repeats(Stripe stripe, Byte* to) {
  const Bytes in = stripe.bytes;
  Matcher& matcher = per_thread<Matcher>();
  matcher.latest.fill(0);  // or the result would depend on earlier stripes
  BlockWriter writer(to);
  Token* next = matcher.tokens.data();
  size_t block_start = 0;
  size_t position = 0;
  if (!in.empty()) *next++ = in[position++];  // It has nothing to repeat.
  while (position + longest_seen < in.size()) {
    if (next >= &matcher.tokens[block_tokens]) {
      writer.write_coded({matcher.tokens.data(), next}, in.subspan(block_start, position - block_start),
                         false);
      next = matcher.tokens.data();
      block_start = position;
    }
    const size_t count = std::min(batch_bytes, in.size() - longest_seen - position);
    match_batch(&in[position], position, count, matcher);
    size_t i = 0;
    while (i < count) {
      // Each round takes up to seven literals, and then a match or one more literal.
      const uint64_t steps = load<uint64_t>(&matcher.steps[i]);
      const size_t literals =
          std::min<size_t>(std::countr_zero((steps ^ 0x0101010101010101) | 1ULL << 63) / 8, count - 1 - i);
      size_t step = steps >> 8 * literals & 0xff;
      std::memcpy(next, &matcher.first_tokens[i], 8 * sizeof(Token));
      next += literals;
      i += literals;
      next[1] = distance_token(matcher.distances[i]);
      if (step == longest_seen) [[unlikely]] {
        step = full_length(in.subspan(position + i), matcher.distances[i]);
        next[0] = length_token(step);
      }
      next += 1 + static_cast<size_t>(step > 1);
      i += step;
    }
    position += i;
  }
  next = std::copy(in.begin() + position, in.end(), next);
  writer.write_coded({matcher.tokens.data(), next}, in.subspan(block_start), stripe.is_last);
  return writer.finish(stripe.is_last) - to;
}

}  // namespace zarr::core::deflating
