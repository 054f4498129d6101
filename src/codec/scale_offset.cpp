// scale_offset: a registered extension of format 3. Stores (x - offset) * scale, computed in the
// array's own type; a result that the type cannot hold is an error.
#include "codec/arithmetic.h"
#include "codec/codec_type.h"
#include "metadata/element_json.h"

namespace zarr::core {
namespace {

template <class T>
[[noreturn]] void misfit(T value, const DataType& type) {
  throw Error(Kind::out_of_range, "the value ", value, " does not fit ", type.name(), " once scaled");
}

class ScaleOffset final : public Filter {
 public:
  ScaleOffset(const DataType& type, std::string offset, std::string scale)
      : Filter(type, type, Reach::that_element), offset_(std::move(offset)), scale_(std::move(scale)) {}

  Loss loss() const override { return decoded_type.is_real() ? Loss::each_time : Loss::none; }

  void encode(const Byte* from, Byte* to, size_t count) const override { run<true>(from, to, count); }
  void decode(const Byte* from, Byte* to, size_t count) const override { run<false>(from, to, count); }

 private:
  template <bool Encoding>
  void run(const Byte* from, Byte* to, size_t count) const {
    visit_number(decoded_type.code, [&](auto zero) {
      using T = decltype(zero);
      const auto offset = widen(load<T>(offset_.data()));
      const auto scale = widen(load<T>(scale_.data()));
      map_elements<T>(from, to, count, [&](auto value) {
        if constexpr (std::is_integral_v<T>) {
          T result{};
          const __int128_t wide = value;
          const bool overflows =
              Encoding ? __builtin_sub_overflow(value, offset, &result) ||
                             __builtin_mul_overflow(result, scale, &result)
                       : wide % scale != 0 || __builtin_add_overflow(wide / scale, offset, &result);
          if (overflows) misfit(value, decoded_type);
          return result;
        } else {
          const auto result = rounded_to<T>(Encoding ? rounded_to<T>(value - offset) * scale
                                                     : rounded_to<T>(value / scale) + offset);
          if (std::isinf(result) && !std::isinf(value)) misfit(value, decoded_type);
          return result;
        }
      });
    });
  }

  std::string offset_;
  std::string scale_;
};

std::string read_element(CodecConfig& config, std::string_view key, int absent, const DataType& type) {
  const Json& given = config.raw(key);
  std::string element =
      in_context(key, [&] { return parse_element(given.is_null() ? absent : given, type); });
  if (!given.is_null())
    config.note(key, given.is_number() && type.is_real() ? given : print_element(element, type, 3));
  return element;
}

Codec make_scale_offset(CodecConfig& config, const ChunkInfo& chunk) {
  if (chunk.type.small != nullptr) throw Error(Kind::unsupported, "it cannot work on ", chunk.type.name());
  const DataType& type = require_number(chunk.type);
  std::string offset = read_element(config, "offset", 0, type);
  std::string scale = read_element(config, "scale", 1, type);
  if (scale == zero_element(type)) throw Error(Kind::corrupt, "scale must not be 0");
  config.require_all_known();  // its specification reserves other keys
  return std::make_unique<ScaleOffset>(type, std::move(offset), std::move(scale));
}

}  // namespace

extern constexpr CodecType scale_offset_codec{
    .name = "scale_offset",
    .stage = Stage::array,
    .make = make_scale_offset,
    .v2 = {V2Place::nowhere},
};

}  // namespace zarr::core
