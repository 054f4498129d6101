#include "base/elements/numeric.h"

#include "base/elements/converter.h"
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

// A long run takes the vector instructions, and a run of one element cannot.
TEST(NumericConverter, ARunConvertsAsItsElementsDoAlone) {
  std::vector<double> values{0, -0.0, 1, 0.5, 1e-7, 1e-40, 1e39, NAN, INFINITY, -INFINITY};
  for (int bits = 1; bits <= 64; ++bits) {
    for (const double step : {-1.0, -0.5, 0.0}) {
      values.push_back(std::ldexp(1, bits) + step);
      values.push_back(-std::ldexp(1, bits) + step);
    }
  }
  // Appends the element to `out` if it fits.
  const auto convert_one = [](Type from, Type to, const Byte* element, ByteVector& out) {
    ByteVector converted(element, element + implied_size(from));
    converted.resize(implied_size(to));
    try {
      if (const auto converter = make_numeric_converter(from, to))
        converter->convert(element, converted.data(), 1);
    } catch (const Error&) {
      return false;
    }
    out.insert(out.end(), converted.begin(), converted.end());
    return true;
  };
  for (int from_code = 1; from_code <= static_cast<int>(Type::timedelta); ++from_code) {
    const auto from = Type(from_code);
    ByteVector all;
    for (const double& value : values)
      convert_one(Type::float64, from, reinterpret_cast<const Byte*>(&value), all);
    for (int to_code = 1; to_code <= static_cast<int>(Type::timedelta); ++to_code) {
      const auto to = Type(to_code);
      const auto converter = make_numeric_converter(from, to);
      if (!converter) continue;
      ByteVector fitting;
      ByteVector expected;
      for (auto at = all.begin(); at < all.end(); at += converter->from_bytes) {
        if (convert_one(from, to, &*at, expected))
          fitting.insert(fitting.end(), at, at + converter->from_bytes);
      }
      for (ByteVector* bytes : {&fitting, &expected}) {
        const ByteVector once = *bytes;
        for (int i = 0; i < 40; ++i) bytes->insert(bytes->end(), once.begin(), once.end());
      }
      ByteVector out(expected.size());
      const size_t count = fitting.size() / converter->from_bytes;
      converter->convert(fitting.data(), out.data(), count);
      EXPECT_TRUE(out == expected) << from_code << " to " << to_code;
      if (fitting.size() == 41 * all.size()) continue;
      copy_bytes(Bytes(all).first(std::min(all.size(), fitting.size())), fitting.data());
      EXPECT_THROW(converter->convert(fitting.data(), out.data(), count), Error)
          << from_code << " to " << to_code;
    }
  }
}

}  // namespace test
