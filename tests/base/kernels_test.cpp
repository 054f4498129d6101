// The vectorised loops against plain ones.
#include "base/crc32c.h"
#include "base/inflate.h"
#include "base/memory/byte_planes.h"
#include "base/memory/transpose.h"
#include "support/core.h"

namespace test {

TEST(Crc32c, MatchesTheVectorsOfRfc3720) {
  for (const auto sum : {crc32c, crc32c_portable}) {
    EXPECT_EQ(sum(ByteVector(32, 0)), 0x8a9136aa);
    EXPECT_EQ(sum(ByteVector(32, 0xff)), 0x62a8ab43);
    EXPECT_EQ(sum(as_bytes("123456789")), 0xe3069283);
  }
  for (size_t size = 0; size < 70; ++size)
    EXPECT_EQ(crc32c(Random(size).field(size)), crc32c_portable(Random(size).field(size)));
  for (const size_t size : {1023, 1024, (48 << 10) - 1, 48 << 10, (96 << 10) + 13, 1000003})
    EXPECT_EQ(crc32c(Random(size).field(size)), crc32c_portable(Random(size).field(size))) << size;
}

TEST(ZlibSums, MatchTheirCheckValuesInOnePieceOrSeveral) {
  EXPECT_EQ(extend_crc32(extend_crc32(extend_crc32(0, as_bytes("1234")), {}), as_bytes("56789")), 0xcbf43926);
  EXPECT_EQ(sum_adler32(as_bytes("123456789")), 0x091e01de);
  EXPECT_EQ(sum_adler32({}), 1);
}

TEST(Transpose, MovesEachElementAndTouchesNothingElse) {
  for (uint32_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    const int64_t width = random.pick({1, 2, 3, 4, 8, 16});
    const int64_t rows = random.between(1, 40);
    const int64_t columns = random.between(1, 40);
    const int64_t from_stride = columns * width + random.between(0, 5);
    const int64_t to_stride = rows * width + random.between(0, 5);
    ByteVector from(rows * from_stride);
    std::generate(from.begin(), from.end(), [&] { return random.between(1, 255); });
    ByteVector expected(columns * to_stride);
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j)
        std::copy_n(&from[i * from_stride + j * width], width, &expected[j * to_stride + i * width]);
    }
    ByteVector to(expected.size());
    transpose(from.data(), from_stride, to.data(), to_stride, rows, columns, width);
    ASSERT_EQ(to, expected) << "seed " << seed;
  }
}

TEST(BytePlanes, GroupBytesByTheirPlaceInTheElement) {
  for (uint32_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const size_t width = random.between(1, 17);
    const ByteVector plain = random.field(random.between(0, 3000));
    const size_t count = plain.size() / width;
    ByteVector expected = plain;
    for (size_t i = 0; i < count * width; ++i) expected[i % width * count + i / width] = plain[i];
    ByteVector result(plain.size());
    shuffle(plain, width, result.data());
    ASSERT_EQ(result, expected) << "seed " << seed;
    unshuffle(expected, width, result.data());
    ASSERT_EQ(result, plain) << "seed " << seed;
  }
}

}  // namespace test
