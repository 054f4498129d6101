#include "base/numeric.h"

#include "base/converter.h"
#include "support/core.h"

namespace test {

TEST(NarrowFloat, RoundsToNearestEven) {
  const struct {
    double value;
    uint16_t half, brain;
  } cases[] = {
      {1, 0x3c00, 0x3f80},           {-0.0, 0x8000, 0x8000},       {65504, 0x7bff, 0x4780},
      {65519.9, 0x7bff, 0x4780},     {65520, 0x7c00, 0x4780},      {0x1p-24, 0x0001, 0x3380},
      {0x1p-25, 0x0000, 0x3300},     {0x1.01p-25, 0x0001, 0x3300}, {1 + 0x1p-11, 0x3c00, 0x3f80},
      {1 + 0x3p-11, 0x3c02, 0x3f80}, {1 + 0x3p-8, 0x3c0c, 0x3f82}, {0x1p-133, 0, 1},
      {1e300, 0x7c00, 0x7f80},       {NAN, 0x7e00, 0x7fc0},
  };
  for (const auto& c : cases) {
    EXPECT_EQ(Float16::from(c.value).bits, c.half) << c.value;
    EXPECT_EQ(BFloat16::from(c.value).bits, c.brain) << c.value;
  }
}

TEST(NarrowFloat, EveryValueSurvivesWidening) {
  for (uint32_t code = 0; code <= 0xffff; ++code) {
    const auto bits = static_cast<uint16_t>(code);
    const float half = Float16{bits}.widen();
    const float brain = BFloat16{bits}.widen();
    ASSERT_TRUE((bits & 0x7fff) > 0x7c00 ? std::isnan(half) : Float16::from(half).bits == bits) << bits;
    ASSERT_EQ(std::bit_cast<uint32_t>(brain), code << 16);
  }
}

template <class To, class From>
std::optional<To> cast(From value) {
  To result{};
  return cast_number(value, result) ? std::optional(result) : std::nullopt;
}

TEST(CastNumber, TellsWhatFitsAtTheEdges) {
  EXPECT_EQ(cast<int8_t>(-128.9), -128);
  EXPECT_EQ(cast<int8_t>(-129.0), std::nullopt);
  EXPECT_EQ(cast<uint8_t>(255.9F), 255);
  EXPECT_EQ(cast<uint8_t>(-0.9), 0);
  EXPECT_EQ(cast<uint8_t>(-1), std::nullopt);
  EXPECT_EQ(cast<int32_t>(0x1p31F), std::nullopt);
  EXPECT_EQ(cast<int64_t>(-0x1p63), INT64_MIN);
  EXPECT_EQ(cast<int64_t>(0x1p63), std::nullopt);
  EXPECT_EQ(cast<uint64_t>(0x1p64), std::nullopt);
  EXPECT_EQ(cast<int64_t>(UINT64_MAX), std::nullopt);
  EXPECT_EQ(cast<int32_t>(NAN), std::nullopt);
  EXPECT_EQ(cast<float>(1e39), std::nullopt);
  EXPECT_EQ(cast<float>(static_cast<double>(INFINITY)), INFINITY);
  EXPECT_EQ(cast<double>(Complex<float>{2, 0}), 2);
  EXPECT_EQ(cast<double>(Complex<float>{2, 1}), std::nullopt);
  EXPECT_FALSE(cast<Bool>(2).has_value());
  EXPECT_FALSE(cast<Float16>(70000).has_value());
}

TEST(NumericConverter, EveryPairCarriesZeroAndOne) {
  const std::vector<double> values{1, 0, 1};
  const auto run = [](Type from, Type to, const ByteVector& in) {
    ByteVector out(3 * implied_size(to));
    const auto converter = make_numeric_converter(from, to);
    if (converter) converter->convert(in.data(), out.data(), 3);
    return converter ? out : in;
  };
  ByteVector doubles(24);
  std::memcpy(doubles.data(), values.data(), 24);
  for (int from = 1; from <= static_cast<int>(Type::timedelta); ++from) {
    for (int to = 1; to <= static_cast<int>(Type::timedelta); ++to) {
      EXPECT_EQ(
          run(Type(to), Type::float64, run(Type(from), Type(to), run(Type::float64, Type(from), doubles))),
          doubles)
          << from << " to " << to;
    }
  }
}

}  // namespace test
