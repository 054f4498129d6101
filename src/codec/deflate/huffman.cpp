#include "codec/deflate/huffman.h"

#include <algorithm>
#include <array>

namespace zarr::core::deflating {
namespace {

constexpr size_t most_symbols = 286;
constexpr unsigned symbol_bits = 9;

// How many codes there are of each length.
using LengthCounts = std::array<uint32_t, 16>;

// Each leaf is a count above a symbol, and the rarest comes first. Leaves that lie too deep count as
// `longest`.
LengthCounts count_depths(std::span<const uint32_t> leaves, unsigned longest) {
  // The inner nodes follow the leaves, and are made in the order of their weights too.
  std::array<uint32_t, 2 * most_symbols> weights{};
  std::array<uint16_t, 2 * most_symbols> parents{};
  const size_t root = 2 * leaves.size() - 2;
  for (size_t i = 0; i < leaves.size(); ++i) weights[i] = leaves[i] >> symbol_bits;
  for (size_t node = leaves.size(), leaf = 0, inner = node; node <= root; ++node) {
    for (int child = 0; child < 2; ++child) {
      const bool takes_leaf = leaf < leaves.size() && (inner == node || weights[leaf] <= weights[inner]);
      const size_t lightest = takes_leaf ? leaf++ : inner++;
      weights[node] += weights[lightest];
      parents[lightest] = static_cast<uint16_t>(node);
    }
  }
  std::array<uint16_t, 2 * most_symbols> depths{};
  LengthCounts counts{};
  for (size_t node = root; node-- > 0;) {
    depths[node] = depths[parents[node]] + 1;
    if (node < leaves.size()) ++counts[std::min<unsigned>(depths[node], longest)];
  }
  return counts;
}

// Shortened codes claim more than there is. Each round pairs one of the longest with a shorter one.
void restore_prefix_property(LengthCounts& counts, unsigned longest) {
  uint32_t claimed = 0;
  for (unsigned length = 1; length <= longest; ++length) claimed += counts[length] << (longest - length);
  for (; claimed > 1U << longest; --claimed) {
    unsigned shorter = longest - 1;
    while (counts[shorter] == 0) --shorter;
    --counts[shorter];
    counts[shorter + 1] += 2;
    --counts[longest];
  }
}

uint32_t reverse_16_bits(uint32_t bits) {
  bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
  bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
  bits = (bits & 0x0f0f) << 4 | (bits >> 4 & 0x0f0f);
  return (bits & 0xff) << 8 | bits >> 8;
}

}  // namespace

void make_huffman_codes(std::span<const uint32_t> counts, unsigned longest, std::span<Code> codes) {
  std::array<uint32_t, most_symbols> leaves{};
  size_t used = 0;
  for (uint32_t symbol = 0; symbol < counts.size(); ++symbol) {
    leaves[used] = counts[symbol] << symbol_bits | symbol;
    used += counts[symbol] > 0 ? 1 : 0;
  }
  for (uint32_t symbol = 0; used < 2; ++symbol) {
    if (counts[symbol] == 0) leaves[used++] = symbol;
  }
  std::sort(leaves.begin(), leaves.begin() + used);
  LengthCounts lengths = count_depths({leaves.data(), used}, longest);
  restore_prefix_property(lengths, longest);

  std::fill(codes.begin(), codes.end(), Code());
  LengthCounts next_bits{};
  for (unsigned length = 1; length <= longest; ++length) {
    next_bits[length] = 2 * (next_bits[length - 1] + lengths[length - 1]);
    for (uint32_t i = 0; i < lengths[length]; ++i) codes[leaves[--used] % (1 << symbol_bits)].length = length;
  }
  for (Code& code : codes) {
    if (code.length > 0) code.bits = reverse_16_bits(next_bits[code.length]++) >> (16 - code.length);
  }
}

}  // namespace zarr::core::deflating
