// packbits of numcodecs ("numcodecs.packbits" in format 3): a byte that counts the padding bits, then
// eight bools to a byte, the first in the highest bit.
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

class PackBits final : public Filter {
 public:
  PackBits() : Filter(Type::boolean, Type::uint8, Reach::whole_chunk) {}

  Loss loss() const override { return Loss::none; }
  bool keeps_shape() const override { return false; }
  size_t encoded_count(size_t count) const override { return 1 + divide_up<size_t>(count, 8); }

  size_t decoded_count(Bytes encoded) const override {
    if (encoded.size() < 2 || encoded[0] > 7) throw Error(Kind::corrupt, "the chunk is damaged");
    return 8 * (encoded.size() - 1) - encoded[0];
  }

  void encode(const Byte* from, Byte* to, size_t count) const override {
    std::memset(to, 0, encoded_count(count));
    to[0] = static_cast<Byte>((8 - count % 8) % 8);
    for (size_t i = 0; i < count; ++i) to[1 + i / 8] |= (from[i] != 0 ? 0x80 : 0) >> (i % 8);
  }

  void decode(const Byte* from, Byte* to, size_t count) const override {
    for (size_t i = 0; i < count; ++i) to[i] = (from[1 + i / 8] >> (7 - i % 8)) & 1;
  }
};

Codec make_packbits(CodecConfig&, const ChunkInfo& chunk) {
  if (chunk.type.code != Type::boolean && (chunk.strictness != Strictness::stored || chunk.type.size != 1))
    throw Error(Kind::corrupt, "it needs bool, not ", chunk.type.name());
  return std::make_unique<PackBits>();
}

}  // namespace

extern constexpr CodecType packbits_codec{
    .name = "numcodecs.packbits",
    .stage = Stage::array,
    .make = make_packbits,
    .v2 = {V2Place::filter},
};

}  // namespace zarr::core
