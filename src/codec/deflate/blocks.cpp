#include "codec/deflate/blocks.h"

#include <algorithm>
#include <array>

#include "codec/deflate/huffman.h"

namespace zarr::core::deflating {
namespace {

constexpr size_t end_of_block = 256;
constexpr size_t length_symbols = 286;  // with the literals
constexpr size_t distance_symbols = 30;
constexpr size_t most_stored_bytes = 65535;

struct Symbol {
  uint16_t symbol;
  uint8_t extra;
  uint8_t extra_bits;
};

constexpr size_t token_kinds = first_distance_token + distance_symbols;

// Of the tokens for literals and lengths.
constexpr auto token_symbols = [] {
  std::array<Symbol, first_distance_token> symbols{};
  for (unsigned i = 0; i < 256; ++i) {
    const unsigned extra_bits = std::bit_width(i | 4) - 3;
    symbols[i].symbol = i;
    symbols[first_length_token + i] = {static_cast<uint16_t>(257 + 4 * extra_bits + (i >> extra_bits)),
                                       static_cast<uint8_t>(i & ((1 << extra_bits) - 1)),
                                       static_cast<uint8_t>(extra_bits)};
  }
  symbols[length_token(longest_match)] = {285, 0, 0};
  return symbols;
}();

constexpr uint32_t distance_extra_bits(size_t symbol) { return symbol < 4 ? 0 : symbol / 2 - 1; }

// The codes of a block.
struct TokenCodes {
  explicit TokenCodes(std::span<const Token> tokens) {
    std::array<uint32_t, token_kinds> token_counts{};
#pragma GCC unroll 4
    for (const Token token : tokens) ++token_counts[token & 0xffff];
    std::array<uint32_t, length_symbols> length_counts{};
    length_counts[end_of_block] = 1;
    for (size_t i = 0; i < token_symbols.size(); ++i) {
      length_counts[token_symbols[i].symbol] += token_counts[i];
      total_bits += token_counts[i] * token_symbols[i].extra_bits;
    }
    const auto distance_counts = std::span(token_counts).subspan(first_distance_token);
    make_huffman_codes(length_counts, 15, lengths);
    make_huffman_codes(distance_counts, 15, distances);
    for (size_t i = 0; i < length_symbols; ++i) total_bits += length_counts[i] * lengths[i].length;
    for (size_t i = 0; i < distance_symbols; ++i)
      total_bits += distance_counts[i] * (distances[i].length + distance_extra_bits(i));
  }

  std::array<Code, length_symbols> lengths;
  std::array<Code, distance_symbols> distances;
  size_t total_bits = 0;
};

// What a block starts with to tell its codes: their lengths, as runs that have a Huffman code of their own.
class CodeTable {
 public:
  explicit CodeTable(const TokenCodes& codes) {
    std::array<uint8_t, length_symbols + distance_symbols> lengths{};
    size_t count = 0;
    const auto add_used = [&](std::span<const Code> some) {
      while (some.back().length == 0) some = some.first(some.size() - 1);
      for (const Code& code : some) lengths[count++] = static_cast<uint8_t>(code.length);
      return some.size();
    };
    length_count_ = add_used(codes.lengths);
    distance_count_ = add_used(codes.distances);
    for (size_t at = 0; at < count;) {
      size_t run = 1;
      while (at + run < count && lengths[at + run] == lengths[at] && run < 138) ++run;
      at += add_run(lengths[at], run, at > 0 && lengths[at - 1] == lengths[at]);
    }
    make_huffman_codes(counts_, 7, codes_);
  }

  // Calls put(bits, count).
  template <class Put>
  void spell(const Put& put) const {
    constexpr uint8_t order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    size_t told = std::size(order);
    while (told > 4 && codes_[order[told - 1]].length == 0) --told;
    put((length_count_ - 257) | (distance_count_ - 1) << 5 | (told - 4) << 10, 14);
    for (size_t i = 0; i < told; ++i) put(codes_[order[i]].length, 3);
    for (const Symbol& run : std::span(runs_).first(run_count_)) {
      const Code code = codes_[run.symbol];
      put(code.bits | run.extra << code.length, code.length + run.extra_bits);
    }
  }

 private:
  // Returns how many of the equal lengths it has taken.
  size_t add_run(uint8_t length, size_t run, bool repeats_last) {
    const auto add = [&](uint16_t symbol, size_t least, uint8_t extra_bits) {
      const size_t taken = std::min(run, least + (1 << extra_bits) - 1);
      runs_[run_count_++] = {symbol, static_cast<uint8_t>(taken - least), extra_bits};
      ++counts_[symbol];
      return taken;
    };
    if (length == 0 && run >= 3) return run >= 11 ? add(18, 11, 7) : add(17, 3, 3);
    return repeats_last && run >= 3 ? add(16, 3, 2) : add(length, 1, 0);
  }

  size_t length_count_ = 0;
  size_t distance_count_ = 0;
  std::array<Symbol, length_symbols + distance_symbols> runs_{};
  size_t run_count_ = 0;
  std::array<uint32_t, 19> counts_{};
  std::array<Code, 19> codes_;
};

}  // namespace

BlockWriter::BlockWriter(Byte* to, size_t count) : next_(to + count / 8), pending_count_(count % 8) {
  if (pending_count_ > 0) pending_ = *next_ & ((1 << pending_count_) - 1);
}

void BlockWriter::write_stored(Bytes bytes, bool is_last) {
  do {
    const size_t size = std::min(bytes.size(), most_stored_bytes);
    put(is_last && size == bytes.size() ? 1 : 0, 3);
    put(0, (8 - pending_count_) % 8);
    put(size | (size ^ 0xffff) << 16, 32);
    copy_bytes(bytes.first(size), next_);
    next_ += size;
    bytes = bytes.subspan(size);
  } while (!bytes.empty());
}

void BlockWriter::write_coded(std::span<const Token> tokens, Bytes bytes, bool is_last) {
  const TokenCodes codes(tokens);
  const CodeTable table(codes);
  size_t bits = codes.total_bits;
  table.spell([&](uint64_t, unsigned count) { bits += count; });
  if (bits >= 8 * bytes.size()) return write_stored(bytes, is_last);

  put(is_last ? 5 : 4, 3);
  table.spell([&](uint64_t some, unsigned count) { put(some, count); });
  // What each token writes. A product puts a distance's extra bits behind its code.
  std::array<uint32_t, token_kinds> starts{};
  std::array<uint32_t, token_kinds> factors{};
  std::array<uint32_t, token_kinds> lengths{};
  for (size_t i = 0; i < token_symbols.size(); ++i) {
    const auto [symbol, extra, extra_bits] = token_symbols[i];
    starts[i] = codes.lengths[symbol].bits | extra << codes.lengths[symbol].length;
    lengths[i] = codes.lengths[symbol].length + extra_bits;
  }
  for (size_t i = 0; i < distance_symbols; ++i) {
    starts[first_distance_token + i] = codes.distances[i].bits;
    factors[first_distance_token + i] = 1 << codes.distances[i].length;
    lengths[first_distance_token + i] = codes.distances[i].length + distance_extra_bits(i);
  }
  const auto code_of = [&](Token token) {
    const size_t kind = token & 0xffff;
    return Code{starts[kind] + (token >> 16) * factors[kind], lengths[kind]};
  };
  // A copy stays in registers, whereas each store of bytes might change `this`.
  BlockWriter writer = *this;
  for (; tokens.size() >= 2; tokens = tokens.subspan(2)) {
    const Code first = code_of(tokens[0]);
    const Code second = code_of(tokens[1]);
    writer.put(first.bits | uint64_t{second.bits} << first.length, first.length + second.length);
  }
  *this = writer;
  if (!tokens.empty()) put(code_of(tokens[0]).bits, code_of(tokens[0]).length);
  put(codes.lengths[end_of_block].bits, codes.lengths[end_of_block].length);
}

Byte* BlockWriter::finish(bool is_last) {
  if (pending_count_ > 0 && !is_last) write_stored({}, false);  // which ends with a whole byte
  put(0, (8 - pending_count_) % 8);
  return next_;
}

}  // namespace zarr::core::deflating
