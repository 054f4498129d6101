// The vectorised loops against plain ones.
#include "base/byte_planes.h"
#include "base/crc32c.h"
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
