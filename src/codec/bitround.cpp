// bitround: a registered extension, and "numcodecs.bitround", the name that zarr-python reads.
// Rounds to nearest, ties to even. Unlike numcodecs it keeps NaN, infinity, subnormal numbers and the fill
// and missing values as they are, and never rounds a finite value to infinity. Decoding changes nothing.
#include "base/memory/strided_copy.h"
#include "base/vectorise.h"
#include "codec/arithmetic.h"
#include "codec/precision.h"
#include "codec/registry.h"

namespace zarr::core {
namespace {

template <class Bits>
Bits round_off(Bits bits, int dropped) {
  const Bits half_less_one = (Bits{1} << (dropped - 1)) - 1;
  return static_cast<Bits>(static_cast<Bits>(bits + half_less_one + ((bits >> dropped) & 1)) >>
                           dropped << dropped);
}

template <class Bits>
ZARR_VECTORISED void round_reals(const Byte* __restrict from, Byte* __restrict to, size_t count,
                                 int mantissa_bits, int dropped, Bits fill) {
  const auto exponent =
      static_cast<Bits>(uint64_t{std::numeric_limits<Bits>::max()} >> 1 >> mantissa_bits << mantissa_bits);
  for (size_t i = 0; i < count; ++i) {
    const auto bits = load<Bits>(from + i * sizeof(Bits));
    const Bits rounded = round_off(bits, dropped);
    // A subnormal number has fewer bits to begin with, so its relative error would have no bound.
    const bool kept = (bits & exponent) == 0 || (bits & exponent) == exponent ||
                      (rounded & exponent) == exponent || bits == fill || rounded == fill;
    store(to + i * sizeof(Bits), kept ? bits : rounded);
  }
}

class BitRound final : public Filter {
 public:
  BitRound(const ChunkInfo& chunk, int kept)
      : Filter(chunk.type, chunk.type, Reach::nothing),
        part_(chunk.type.component()),
        fill_(chunk.fill),
        missing_(chunk.missing),
        kept_(kept) {
    std::erase(missing_, as_text(fill_.bytes()));
  }

  bool minds_missing_values() const override { return true; }

  void encode(const Byte* from, Byte* to, size_t count) const override {
    round(from, to, count);
    for (const std::string& missing : missing_) {
      with_element_size(decoded_type.size, [&](auto size) {
        for (size_t at = 0; at < count * size; at += size) {
          if (std::memcmp(from + at, missing.data(), size) == 0 ||
              std::memcmp(to + at, missing.data(), size) == 0)
            std::memcpy(to + at, from + at, size);
        }
      });
    }
  }

  void decode(const Byte* from, Byte* to, size_t count) const override {
    copy_bytes({from, count * decoded_type.size}, to);
  }

 private:
  void round(const Byte* from, Byte* to, size_t count) const {
    if (!part_.is_real()) return round_integers(from, to, count);
    const int dropped = part_.mantissa_bits() - kept_;
    if (dropped <= 0) return decode(from, to, count);
    const auto run = [&](auto zero) {
      using Bits = decltype(zero);
      round_reals(from, to, count * decoded_type.size / sizeof(Bits), part_.mantissa_bits(), dropped,
                  load<Bits>(fill_.bytes().data()));
    };
    if (part_.size == 2) return run(uint16_t{});
    if (part_.size == 4) return run(uint32_t{});
    run(uint64_t{});
  }

  // Counts the kept bits from the highest that is set.
  void round_integers(const Byte* from, Byte* to, size_t count) const {
    visit_number(part_.code, [&](auto zero) {
      using T = decltype(zero);
      if constexpr (std::is_integral_v<T>) {
        map_elements<T>(from, to, count, [&, fill = load<T>(fill_.bytes().data())](T value) {
          const bool negative = std::cmp_less(value, 0);
          const uint64_t size = negative ? 0 - static_cast<uint64_t>(+value) : static_cast<uint64_t>(+value);
          const int dropped = static_cast<int>(std::bit_width(size)) - kept_;
          if (dropped <= 0 || value == fill) return value;
          const uint64_t rounded = round_off(size, dropped);
          if (rounded == 0 || !std::in_range<T>(rounded)) return value;
          const auto result = static_cast<T>(negative ? 0 - rounded : rounded);
          return result == fill ? value : result;
        });
      }
    });
  }

  DataType part_;
  Element fill_;
  std::vector<std::string> missing_;
  int kept_;
};

// What the shorthand's relative_error comes to. An integer's leading one counts among its bits.
std::optional<int64_t> bits_for_typed_error(CodecConfig& config, const ChunkInfo& chunk) {
  const auto error = typed_error(config, chunk, Precision::Measure::relative_error, "keepbits");
  if (!error) return std::nullopt;
  const DataType part = chunk.type.component();
  const int64_t bits = bits_for_relative_error(*error);
  return part.is_real() ? std::min<int64_t>(bits, part.mantissa_bits()) : std::min<int64_t>(bits + 1, 64);
}

Codec make_bitround(CodecConfig& config, const ChunkInfo& chunk) {
  if (typed_error(config, chunk, Precision::Measure::absolute_error, "keepbits")) {
    const CodecEntry quantize = find_codec("quantize");
    config.rename(quantize.name);
    return quantize.make(config, chunk);
  }
  const DataType part = require_number(chunk.type.component());
  const int64_t kept = config.integer(
      "keepbits",
      {.absent = bits_for_typed_error(config, chunk),
       .min = part.is_real() ? 0 : 1,
       .max = part.is_real() && chunk.strictness != Strictness::stored ? part.mantissa_bits() : 64});
  if (!chunk.type.is_real()) config.rename("bitround");  // numcodecs takes only reals
  return std::make_unique<BitRound>(chunk, static_cast<int>(kept));
}

}  // namespace

extern constexpr CodecType bitround_codec{
    .name = "numcodecs.bitround",
    .stage = Stage::array,
    .make = make_bitround,
    .level_key = "keepbits",
    .v2 = {V2Place::filter},
    .rounds_reals = true,
    .ignores_serializer = true,
};

}  // namespace zarr::core
