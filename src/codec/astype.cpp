// astype of numcodecs ("numcodecs.astype" in format 3): stores the elements in another type.
#include "codec/arithmetic.h"
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

class AsType final : public Filter {
 public:
  AsType(const DataType& decoded, const DataType& encoded)
      : Filter(decoded, encoded, Reach::that_element),
        to_encoded_(decoded, encoded),
        to_decoded_(encoded, decoded) {}

  void encode(const Byte* from, Byte* to, size_t count) const override { to_encoded_(from, to, count); }
  void decode(const Byte* from, Byte* to, size_t count) const override { to_decoded_(from, to, count); }

 private:
  Cast to_encoded_;
  Cast to_decoded_;
};

Codec make_astype(CodecConfig& config, const ChunkInfo& chunk) {
  const DataType encoded = config.numpy_type("encode_dtype", chunk.type);
  const DataType decoded = config.numpy_type("decode_dtype", chunk.type);
  const bool changes_unit = encoded.is_time() && decoded.is_time() && !(encoded == decoded);
  if (!encoded.is_numeric() || !decoded.is_numeric() || changes_unit)
    throw Error(Kind::unsupported, "it cannot convert ", decoded.name(), " to ", encoded.name());
  return std::make_unique<AsType>(decoded, encoded);
}

}  // namespace

extern constexpr CodecType astype_codec{
    .name = "numcodecs.astype",
    .stage = Stage::array,
    .make = make_astype,
    .v2 = {V2Place::filter},
};

}  // namespace zarr::core
