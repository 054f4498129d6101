// Our coding of blosc blocks against c-blosc's own.
#include <blosc.h>

#include "codec/chain_runner.h"

namespace test {
namespace {

struct Case {
  explicit Case(Random& random)
      : compressor(random.pick({"lz4", "lz4", "zstd", "zstd", "lz4hc", "blosclz", "zlib"})),
        level(random.pick({0, 1, 1, 3, 5})),
        shuffle(random.pick({0, 1, 1, 1, 2})),
        width(random.pick({1, 2, 3, 4, 4, 8, 16, 17, 255})),
        block(random.pick({0, 256, 1000, 4096, 70000})),
        plain(random.field(random.between(1, random.pick({300, 5000, 400000})))) {
    if (random.one_in(8)) std::generate(plain.begin(), plain.end(), [&] { return random.between(0, 255); });
  }

  std::string codec() const {
    return concat("blosc:cname=", compressor, ",clevel=", level, ",shuffle=", shuffle, ",typesize=", width,
                  ",blocksize=", block);
  }

  ByteVector by_library(int threads) const {
    ByteVector stored(plain.size() + BLOSC_MAX_OVERHEAD);
    stored.resize(blosc_compress_ctx(level, shuffle, width, plain.size(), plain.data(), stored.data(),
                                     stored.size(), compressor, block, threads));
    return stored;
  }

  const char* compressor;
  int level, shuffle, width, block;
  ByteVector plain;
};

// Flips each bit in turn, or a sample in the body of a long chunk. A whole read must fail, and a read of a
// part must fail or be right.
void expect_every_flip_is_seen(const std::string& codec, const ByteVector& plain) {
  ChainRunner chain(codec, plain.size(), 1);
  ByteVector stored = chain.encode(plain);
  const auto read = [&](const Axis& part) -> std::optional<ByteVector> {
    try {
      return chain.decode(stored, part);
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), Kind::corrupt) << error.what();
      return std::nullopt;
    }
  };
  const auto size = static_cast<int64_t>(plain.size());
  ASSERT_TRUE(read({.count = size, .stride = 1}) == plain) << codec;
  for (size_t bit = 0; bit<8 * stored.size(); bit += stored.size()> 4096 && bit > 1024 ? 37 : 1) {
    stored[bit / 8] ^= 1 << bit % 8;
    ASSERT_FALSE(read({.count = size, .stride = 1})) << codec << ", " << size << " bytes, bit " << bit;
    // The part is the first half or the last, or in a long chunk by turns.
    for (const int64_t first : {int64_t{0}, size / 2}) {
      if (bit > 1024 && (first == 0) == (bit % 2 == 0)) continue;
      const auto part = read({.count = size - size / 2, .first = first, .stride = 1});
      ASSERT_TRUE(!part || std::equal(part->begin(), part->end(), plain.begin() + first))
          << codec << ", " << size << " bytes, bit " << bit;
    }
    stored[bit / 8] ^= 1 << bit % 8;
  }
}

ByteVector noise_of(size_t bytes) {
  Random random(1);
  ByteVector noise(bytes);
  std::generate(noise.begin(), noise.end(), [&] { return random.between(0, 255); });
  return noise;
}

}  // namespace

TEST(Blosc, EveryFlippedBitIsAnError) {
  ByteVector planes(1100, 7);  // One byte plane is noise, which is stored raw.
  const ByteVector noise = noise_of(planes.size());
  for (size_t i = 0; i < planes.size(); i += 4) planes[i] = noise[i];
  for (const char* codec :
       {"blosc", "blosc:typesize=4", "blosc:typesize=4,blocksize=512", "blosc:typesize=4,shuffle=2"}) {
    for (const ByteVector& plain : {ByteVector{5}, noise_of(8), noise_of(200), ByteVector(4096, 1), planes})
      expect_every_flip_is_seen(codec, plain);
  }
  expect_every_flip_is_seen("blosc:typesize=8", noise_of(4104));  // two raw blocks
  expect_every_flip_is_seen("blosc:clevel=0", noise_of(130));
}

TEST(Blosc, NoChunkHasTheSizeOfAPlainCopy) {
  // Each further zero saves a byte, so one of these would.
  ByteVector plain = noise_of(300);
  for (size_t zeros = 0; zeros < 100; ++zeros) {
    plain[zeros] = 0;
    ChainRunner chain("blosc", plain.size());
    ByteVector stored = chain.encode(plain);
    ASSERT_TRUE(chain.decode(stored) == plain);
    stored[2] ^= BLOSC_MEMCPYED;
    ASSERT_TRUE(throws(Kind::corrupt, "damaged", [&] { chain.decode(stored); })) << zeros;
  }
}

TEST(Blosc, AFetchedPartIsCheckedAndOtherDamageDoesNotStopIt) {
  // The last has a table that is longer than the first read.
  for (const auto& [codec, plain] :
       {std::pair{"blosc:typesize=4", Random(1).field(1 << 20)},
        std::pair{"blosc:typesize=4", noise_of(1 << 20)},
        std::pair{"blosc:typesize=4,blocksize=1024", Random(1).field(1 << 20)}}) {
    ChainRunner chain(codec, plain.size());
    ByteVector stored = chain.encode(plain);
    stored.back() ^= 1;
    EXPECT_EQ(chain.decode(stored, {.count = 1, .stride = 1})[0], plain[0]);
    EXPECT_LT(chain.fetched, stored.size() / 2);
    EXPECT_TRUE(throws(Kind::corrupt, "checksum",
                       [&] { chain.decode(stored, {.count = 1, .first = (1 << 20) - 1, .stride = 1}); }));
  }
}

TEST(Blosc, TheLibraryDecodesWhatWeEncode) {
  for (uint32_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const Case c(random);
    const ByteVector stored = ChainRunner(c.codec(), c.plain.size()).encode(c.plain);
    size_t size = 0;
    ASSERT_EQ(blosc_cbuffer_validate(stored.data(), stored.size(), &size), 0) << c.codec();
    ByteVector plain(size);
    ASSERT_EQ(blosc_decompress_ctx(stored.data(), plain.data(), size, 1), c.plain.size()) << c.codec();
    ASSERT_TRUE(plain == c.plain) << c.codec();
  }
}

TEST(Blosc, ZlibTellsNoiseFromBytesThatRepeat) {
  const ByteVector noise = noise_of(1 << 16);
  ByteVector rows = noise;
  for (size_t i = 3000; i < rows.size(); ++i) rows[i] = rows[i - 3000];
  const auto stored_bytes = [](const ByteVector& plain) {
    return ChainRunner("blosc:cname=zlib,clevel=1", plain.size()).encode(plain).size();
  };
  EXPECT_LT(stored_bytes(noise), noise.size() + 100);
  EXPECT_LT(stored_bytes(rows), rows.size() / 8);
}

TEST(Blosc, AnyPartOfWhatTheLibraryEncodesIsRight) {
  for (uint32_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    const Case c(random);
    SCOPED_TRACE(concat("seed ", seed, ": ", c.codec()));
    const ByteVector stored = c.by_library(random.pick({1, 3}));  // threads leave blocks out of order
    ChainRunner chain("blosc", c.plain.size());
    ASSERT_TRUE(chain.decode(stored) == c.plain);
    for (int i = 0; i < 6; ++i) {
      const auto size = static_cast<int64_t>(c.plain.size());
      const int64_t unit = random.pick({1, c.width});
      Axis part{.first = random.between(0, size - 1) / unit * unit,
                .step = random.pick({1, 1, 7, 3001}),
                .stride = 1};
      part.count =
          std::max<int64_t>(1, random.between(1, divide_up(size - part.first, part.step)) / unit * unit);
      ByteVector expected;
      for (int64_t j = 0; j < part.count; ++j) expected.push_back(c.plain[part.position(j)]);
      ASSERT_TRUE(chain.decode(stored, part) == expected);
    }
  }
}

TEST(Blosc, APartFetchesOnlyItsBlock) {
  const ByteVector plain = Random(1).field(4 << 20);
  for (const char* compressor : {"lz4", "zstd", "blosclz"}) {
    ChainRunner chain(concat("blosc:typesize=4,blocksize=16384,cname=", compressor), plain.size());
    const ByteVector stored = chain.encode(plain);
    EXPECT_EQ(chain.decode(stored, {.count = 1, .first = 3000000, .stride = 1})[0], plain[3000000]);
    EXPECT_LT(chain.fetched, stored.size() / 20) << compressor;
  }
}

TEST(Blosc, TheBytesDoNotDependOnTheThreads) {
  Random random(1);
  ByteVector plain = random.field((7 << 20) + 5);
  for (const bool ends_with_noise : {false, true}) {
    if (ends_with_noise)
      std::generate(plain.begin() + (4 << 20), plain.end(), [&] { return random.between(0, 255); });
    for (const char* codec :
         {"blosc:typesize=4", "blosc:typesize=4,cname=blosclz", "blosc:typesize=3,cname=lz4hc",
          "blosc:typesize=8,cname=lz4,shuffle=2,blocksize=4096"}) {
      EXPECT_TRUE(ChainRunner(codec, plain.size(), 1).encode(plain) ==
                  ChainRunner(codec, plain.size(), 4).encode(plain))
          << codec;
    }
  }
}

TEST(Blosc, APartialReadNoticesATruncatedChunk) {
  const ByteVector plain = Random(1).field(1 << 20);
  ChainRunner chain("blosc:typesize=4", plain.size());
  ByteVector stored = chain.encode(plain);
  stored.pop_back();
  EXPECT_TRUE(throws(Kind::corrupt, "truncated", [&] { chain.decode(stored, {.count = 4, .stride = 1}); }));
}

}  // namespace test
