// fixedscaleoffset of numcodecs ("numcodecs.fixedscaleoffset" in format 3): stores
// round((x - offset) * scale). As in NumPy, a real type computes in its own precision and an integer
// type in float64.
#include "codec/arithmetic.h"
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

DataType working_type(const DataType& type) { return type.is_real() ? type.code : Type::float64; }

class FixedScaleOffset final : public Filter {
 public:
  FixedScaleOffset(const DataType& decoded, const DataType& encoded, double offset, double scale)
      : Filter(decoded, encoded, Reach::that_element),
        offset_(offset),
        scale_(scale),
        encoding_(decoded, encoded),
        decoding_(encoded, decoded) {}

  // A decoded value leads back to its stored integer if all errors together stay below half a step.
  Loss loss() const override {
    const double steps = std::ldexp(1, 8 * static_cast<int>(encoded_type.size)) + std::abs(offset_ * scale_);
    const bool has_digits = steps < std::ldexp(1, working_type(decoded_type).mantissa_bits() - 3);
    const bool is_whole = scale_ == std::trunc(scale_) && offset_ == std::trunc(offset_);
    const bool survives_cast = decoded_type.is_real() || is_whole || std::abs(scale_) <= 0.25;
    return encoded_type.is_integer() && has_digits && survives_cast ? Loss::once : Loss::each_time;
  }

  void encode(const Byte* from, Byte* to, size_t count) const override {
    encoding_.run(from, to, count, [&](auto round, double value) {
      return std::nearbyint(round(round(value - round(offset_)) * round(scale_)));
    });
  }

  void decode(const Byte* from, Byte* to, size_t count) const override {
    decoding_.run(from, to, count,
                  [&](auto round, double value) { return round(value / round(scale_)) + round(offset_); });
  }

 private:
  struct Way {
    Way(const DataType& from, const DataType& to) : type(working_type(from)), in(from, type), out(type, to) {}

    template <class Formula>
    void run(const Byte* from, Byte* to, size_t count, const Formula& formula) const {
      const Buffer values(count * type.size);
      in(from, values.data(), count);
      visit_real(type.code, [&](auto zero) {
        using T = decltype(zero);
        const auto round = [](double value) -> double { return rounded_to<T>(value); };
        map_elements<T>(values.data(), values.data(), count,
                        [&](double value) { return formula(round, value); });
      });
      out(values.data(), to, count);
    }

    DataType type;
    Cast in;
    Cast out;
  };

  double offset_;
  double scale_;
  Way encoding_;
  Way decoding_;
};

double read_real(CodecConfig& config, std::string_view key, int absent) {
  const Json number = config.raw(key).is_null() ? Json(absent) : loose_number(config.raw(key));
  config.note(key, number);
  return in_context(key, [&] { return number.real(); });
}

Codec make_fixed_scale_offset(CodecConfig& config, const ChunkInfo& chunk) {
  const double offset = read_real(config, "offset", 0);
  const double scale = read_real(config, "scale", 1);
  if (scale == 0 || !std::isfinite(scale) || !std::isfinite(offset))
    throw Error(Kind::corrupt, "scale and offset must be finite, and scale not 0");
  const DataType decoded = require_number(config.numpy_type("dtype", chunk.type));
  return std::make_unique<FixedScaleOffset>(decoded, require_number(config.numpy_type("astype", decoded)),
                                            offset, scale);
}

}  // namespace

extern constexpr CodecType fixed_scale_offset_codec{
    .name = "numcodecs.fixedscaleoffset",
    .stage = Stage::array,
    .make = make_fixed_scale_offset,
    .v2 = {V2Place::filter},
};

}  // namespace zarr::core
