// lz4 of numcodecs ("numcodecs.lz4" in format 3): a little-endian uint32 size, then one LZ4 block.
#ifdef ZARR_HAVE_LZ4
#include <lz4.h>
#endif

#include "codec/codec_type.h"

namespace zarr::core {
namespace {

#ifdef ZARR_HAVE_LZ4

void check_lz4_limit(size_t bytes) {
  if (bytes > LZ4_MAX_INPUT_SIZE)
    throw Error(Kind::limit, "a chunk of ", bytes, " bytes is past its limit of ", LZ4_MAX_INPUT_SIZE);
}

class Lz4 final : public BytesCodec {
 public:
  explicit Lz4(int acceleration) : acceleration_(acceleration) {}

  SizeBound encoded_size(SizeBound decoded) const override {
    if (decoded.exact) check_lz4_limit(decoded.bytes);
    return BytesCodec::encoded_size(decoded);
  }

  void encode(Bytes in, Output& out, const Context&) const override {
    check_lz4_limit(in.size());
    const int size = static_cast<int>(in.size());
    const int bound = LZ4_compressBound(size);
    const MutableBytes room = out.room(4 + static_cast<size_t>(bound));
    store(room.data(), size);
    out.commit(4 + LZ4_compress_fast(as_text(in).data(), reinterpret_cast<char*>(room.data() + 4), size,
                                     bound, acceleration_));
  }

  void decode(Bytes in, Output& out, const Context&) const override {
    const int size = in.size() >= 4 && in.size() <= INT32_MAX ? load<int32_t>(in.data()) : -1;
    if (size < 0 ||
        LZ4_decompress_safe(as_text(in).data() + 4, reinterpret_cast<char*>(out.take(size).data()),
                            static_cast<int>(in.size() - 4), size) != size) {
      throw Error(Kind::corrupt, "the chunk is truncated or damaged");
    }
  }

 private:
  int acceleration_;
};

Codec make_lz4(CodecConfig& config, const ChunkInfo&) {
  return std::make_unique<Lz4>(static_cast<int>(
      config.encoding_integer("acceleration", {.absent = 1, .min = INT32_MIN, .max = INT32_MAX})));
}

#else
constexpr MakeCodec* make_lz4 = nullptr;
#endif

}  // namespace

extern constexpr CodecType lz4_codec{
    .name = "numcodecs.lz4",
    .make = make_lz4,
    .library = "liblz4",
    .level_key = "acceleration",
};

}  // namespace zarr::core
