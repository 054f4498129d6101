// The streams that we deflate, judged by zlib.
#include <zlib.h>

#include <cmath>
#include <thread>

#include "base/memory/byte_planes.h"
#include "codec/chain_runner.h"
#include "codec/deflate/coders.h"
#include "codec/deflate/huffman.h"
#include "codec/deflate/stream.h"

namespace test {
namespace {

ByteVector deflated(Bytes input, const DeflateSettings& settings, size_t threads = 1) {
  Team team(threads);
  Output out;
  deflate_stream(input, settings, out, &team);
  return {out.finish().begin(), out.finish().end()};
}

// As one member, with nothing behind it.
bool zlib_reads(Bytes stored, Framing framing, const ByteVector& input) {
  ByteVector decoded(input.size() + 1);
  z_stream stream{};
  inflateInit2(&stream, framing == Framing::gzip ? 31 : framing == Framing::zlib ? 15 : -15);
  stream.next_in = stored.data();
  stream.avail_in = static_cast<uInt>(stored.size());
  stream.next_out = decoded.data();
  stream.avail_out = static_cast<uInt>(decoded.size());
  const bool is_whole = inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0;
  decoded.resize(stream.total_out);
  inflateEnd(&stream);
  return is_whole && decoded == input;
}

size_t size_by_zlib(const ByteVector& input, int level) {
  ByteVector stored(compressBound(input.size()));
  uLongf size = stored.size();
  compress2(stored.data(), &size, input.data(), input.size(), level);
  return size;
}

// Stretches of noise, runs, few values, skewed values and repeats from near and far.
ByteVector patchwork(Random& random, size_t size) {
  ByteVector bytes;
  const int64_t longest = random.pick({6, 300, 40000});
  while (bytes.size() < size) {
    const int64_t kind = bytes.empty() ? 0 : random.between(0, 4);
    const auto known = static_cast<int64_t>(bytes.size());
    const int64_t back =
        std::min(known, random.pick<int64_t>({2, 32767, 32768, 32769, random.between(1, 70000)}));
    for (int64_t i = random.between(1, longest); i > 0; --i) {
      bytes.push_back(kind == 0   ? random.between(0, 255)
                      : kind == 1 ? bytes.back()
                      : kind == 2 ? random.between(0, 3)
                      : kind == 3 ? std::countr_zero(static_cast<uint64_t>(random.between(1, 1 << 30)))
                                  : bytes[bytes.size() - back]);
    }
  }
  bytes.resize(size);
  return bytes;
}

// Rows of 360 reals that follow a wave, with noise of this height. `land` is the share that is missing.
ByteVector wavy_field(size_t rows, double noise, double land = 0) {
  Random random(rows);
  ByteVector bytes(4 * 360 * rows);
  for (size_t i = 0; i < 360 * rows; ++i) {
    const double turns = static_cast<double>(i) / 360;
    const double value = 280 + 20 * std::sin(turns / 60) + 5 * std::cos(2 * M_PI * turns) +
                         noise * static_cast<double>(random.between(0, 1 << 20)) / (1 << 20);
    store(&bytes[4 * i], std::fmod(turns, 1) < land ? 1e20F : static_cast<float>(value));
  }
  return bytes;
}

ByteVector in_planes(const ByteVector& elements) {
  ByteVector planes(elements.size());
  shuffle(elements, 4, planes.data());
  return planes;
}

}  // namespace

TEST(DeflateStream, ZlibReadsAnyOfThem) {
  for (uint32_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    const ByteVector input = patchwork(random, random.between(0, random.pick({0, 20, 5000, 100000})));
    const DeflateSettings settings{random.pick({0, 1, 1, 1, 2, 5, 7}),
                                   random.pick({Framing::none, Framing::zlib, Framing::gzip}),
                                   random.pick<size_t>({1, 2, 3, 8})};
    ASSERT_TRUE(zlib_reads(deflated(input, settings), settings.framing, input)) << "seed " << seed;
  }
}

TEST(DeflateStream, TheStripesOfAllCodersJoin) {
  using namespace deflating;
  const Coder at_level = [](Stripe stripe, Byte* to) { return code_at_level(stripe, 3, to); };
  const Coder with_zlib = [](Stripe stripe, Byte* to) { return code_with_zlib(stripe, 1, to); };
  for (uint32_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    ByteVector input;
    ByteVector stored;
    for (int left = 3; left >= 0; --left) {
      const ByteVector part = patchwork(random, random.between(1, random.pick({12, 3000, 3000, 150000})));
      const Coder coder = random.pick({code_stored, at_level, with_zlib, isal_coder, code_short_repeats});
      ByteVector blocks(blocks_bound(part.size()));
      blocks.resize((coder != nullptr ? coder : code_short_repeats)({part, left == 0}, blocks.data()));
      input = input + part;
      stored = stored + blocks;
    }
    ASSERT_TRUE(zlib_reads(stored, Framing::none, input)) << "seed " << seed;
  }
}

TEST(DeflateStream, HuffmanCodesStayCompleteWhenTheirLengthIsLimited) {
  using namespace deflating;
  for (const auto& [symbols, longest] : {std::pair{2U, 7U}, {19, 7}, {30, 15}, {286, 15}}) {
    // Fibonacci's numbers make the deepest tree.
    std::vector<uint32_t> counts(symbols, 1);
    for (size_t i = 2; i < std::min(symbols, 30U); ++i) counts[i] = counts[i - 1] + counts[i - 2];
    std::vector<Code> codes(symbols);
    make_huffman_codes(counts, longest, codes);
    std::vector<int> claims(1 << longest);
    for (const Code& code : codes) {
      ASSERT_TRUE(code.length >= 1 && code.length <= longest);
      for (size_t bits = code.bits; bits < claims.size(); bits += 1 << code.length) ++claims[bits];
    }
    EXPECT_EQ(claims, std::vector<int>(claims.size(), 1)) << symbols;
  }
}

TEST(DeflateStream, IsWithinTwoPercentOfZlibs) {
  const ByteVector row = wavy_field(3, 50);
  ByteVector rows;
  while (rows.size() < 200000) rows = rows + row;
  const struct {
    const char* about;
    ByteVector elements;
  } cases[] = {{"repeats of three bytes", wavy_field(180, 0.05)},
               {"two planes of noise", wavy_field(180, 3)},
               {"land", wavy_field(180, 3, 0.4)},
               {"small planes", wavy_field(13, 0.05)},
               {"noise that repeats", rows}};
  for (const auto& [about, elements] : cases) {
    for (const int level : {1, 4}) {
      // Through a chain, which must tell zlib of the shuffle.
      const ByteVector planes = in_planes(elements);
      const ByteVector stored =
          ChainRunner(concat("shuffle:elementsize=4+zlib:", level), elements.size()).encode(elements);
      EXPECT_TRUE(stored == deflated(planes, {level, Framing::zlib, 4})) << about;
      EXPECT_TRUE(zlib_reads(stored, Framing::zlib, planes)) << about;
      EXPECT_LE(stored.size() * 100, size_by_zlib(planes, level) * 102) << about << " at level " << level;
    }
  }
}

TEST(DeflateStream, IsTheSameOnAnyThreads) {
  const ByteVector input = wavy_field(800, 3, 0.2);
  for (const DeflateSettings settings : {DeflateSettings{1, Framing::zlib, 4}, {5, Framing::gzip, 1}}) {
    const ByteVector in = settings.planes == 1 ? input : in_planes(input);
    const ByteVector stored = deflated(in, settings);
    EXPECT_TRUE(zlib_reads(stored, settings.framing, in));
    EXPECT_LE(stored.size() * 100, size_by_zlib(in, settings.level) * 102);
    EXPECT_TRUE(deflated(in, settings, 4) == stored);
    std::thread([&] { EXPECT_TRUE(deflated(in, settings) == stored); }).join();  // whose coders are new
  }
}

}  // namespace test
