// quantize of numcodecs ("numcodecs.quantize" in format 3): rounds to a multiple of the largest power
// of two that keeps `digits` decimal places. Unlike numcodecs it keeps the fill value and subnormal numbers
// as they are, and never rounds a finite value to infinity.
#include "codec/arithmetic.h"
#include "codec/codec_type.h"
#include "codec/precision.h"

namespace zarr::core {
namespace {

class Quantize final : public Filter {
 public:
  Quantize(const DataType& decoded, const DataType& encoded, int64_t digits, std::string fill)
      : Filter(decoded, encoded,
               decoded == encoded && decoded.big_endian == encoded.big_endian ? Reach::nothing
                                                                              : Reach::that_element),
        scale_(quantize_scale(digits)),
        fill_(std::move(fill)),
        to_encoded_(decoded, encoded),
        to_decoded_(encoded, decoded) {}

  void encode(const Byte* from, Byte* to, size_t count) const override {
    const Buffer rounded(count * decoded_type.size);
    visit_real(decoded_type.code, [&]<class T>(T) { round<T>(from, rounded.data(), count); });
    to_encoded_(rounded.data(), to, count);
  }

  void decode(const Byte* from, Byte* to, size_t count) const override { to_decoded_(from, to, count); }

 private:
  template <class T>
  void round(const Byte* from, Byte* to, size_t count) const {
    const double least_normal = std::is_same_v<T, double>    ? 0x1p-1022
                                : std::is_same_v<T, Float16> ? 0x1p-14
                                                             : 0x1p-126;
    const double fill = fill_.empty() ? 0 : widen(load<T>(fill_.data()));
    const double scale = scale_;
    const double step = 1 / scale_;
    for (size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
      const T element = load<T>(from + at);
      const double value = widen(element);
      T rounded{};
      // What is too large to scale has no such digits anyway.
      const bool changes = std::abs(value) >= least_normal && std::abs(value * scale) < 0x1p53 &&
                           value != fill && cast_number(std::nearbyint(value * scale) * step, rounded) &&
                           std::isfinite(widen(rounded));
      store(to + at, changes ? rounded : element);
    }
  }

  double scale_;
  std::string fill_;  // empty if the chunk has another type
  Cast to_encoded_;
  Cast to_decoded_;
};

Codec make_quantize(CodecConfig& config, const ChunkInfo& chunk) {
  const auto error = typed_error(config, chunk, Precision::Measure::absolute_error, "digits");
  const int64_t digits = config.integer(
      "digits", {.absent = error ? std::optional(digits_for_absolute_error(*error)) : std::nullopt,
                 .min = -300,
                 .max = 300});
  const DataType decoded = config.numpy_type("dtype", chunk.type);
  const DataType encoded = config.numpy_type("astype", decoded);
  for (const DataType& type : {decoded, encoded}) {
    if (!type.is_real()) throw Error(Kind::unsupported, "it needs a real type, not ", type.name());
  }
  return std::make_unique<Quantize>(decoded, encoded, digits,
                                    std::string(decoded == chunk.type ? as_text(chunk.fill.bytes()) : ""));
}

}  // namespace

extern constexpr CodecType quantize_codec{
    .name = "numcodecs.quantize",
    .stage = Stage::array,
    .make = make_quantize,
    .v2 = {V2Place::filter},
    .rounds_reals = true,
};

}  // namespace zarr::core
