// quantize of numcodecs ("numcodecs.quantize" in format 3): rounds to a multiple of the largest power
// of two that keeps `digits` decimal places.
#include "codec/arithmetic.h"
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

class Quantize final : public Filter {
 public:
  Quantize(const DataType& decoded, const DataType& encoded, int64_t digits)
      : Filter(decoded, encoded,
               decoded == encoded && decoded.big_endian == encoded.big_endian ? Reach::nothing
                                                                              : Reach::that_element),
        scale_(std::exp2(std::ceil(static_cast<double>(digits) * std::log2(10.0)))),
        to_encoded_(decoded, encoded),
        to_decoded_(encoded, decoded) {}

  void encode(const Byte* from, Byte* to, size_t count) const override {
    const Buffer rounded(count * decoded_type.size);
    visit_real(decoded_type.code, [&](auto type) {
      // What is too large to scale has no such digits anyway.
      map_elements<decltype(type)>(from, rounded.data(), count, [&](double value) {
        return std::abs(value * scale_) < 0x1p53 ? std::nearbyint(value * scale_) / scale_ : value;
      });
    });
    to_encoded_(rounded.data(), to, count);
  }

  void decode(const Byte* from, Byte* to, size_t count) const override { to_decoded_(from, to, count); }

 private:
  double scale_;
  Cast to_encoded_;
  Cast to_decoded_;
};

Codec make_quantize(CodecConfig& config, const ChunkInfo& chunk) {
  const int64_t digits = config.integer("digits", {.absent = {}, .min = -300, .max = 300});
  const DataType decoded = config.numpy_type("dtype", chunk.type);
  const DataType encoded = config.numpy_type("astype", decoded);
  for (const DataType& type : {decoded, encoded}) {
    if (!type.is_real()) throw Error(Kind::unsupported, "it needs a real type, not ", type.name());
  }
  return std::make_unique<Quantize>(decoded, encoded, digits);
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
