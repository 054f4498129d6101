// zstd: a registered extension, with the same name in both formats.
#include <zstd_errors.h>

#include "codec/registry.h"
#include "codec/zstd_context.h"

namespace zarr::core {
namespace {

size_t checked(size_t result, Kind kind) {
  if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  if (ZSTD_getErrorCode(result) == ZSTD_error_srcSize_wrong)
    throw Error(kind, "the chunk is truncated, or has bytes after its end");
  if (ZSTD_isError(result) != 0)
    throw Error(kind, kind == Kind::corrupt ? "the chunk is damaged: " : "", ZSTD_getErrorName(result));
  return result;
}

class Zstd final : public BytesCodec {
 public:
  Zstd(int level, bool checksum) : level_(level), checksum_(checksum) {}

  void encode(Bytes in, Output& out, const Context&) const override {
    ZSTD_CCtx* compressor = zstd_compressor();
    ZSTD_CCtx_reset(compressor, ZSTD_reset_session_and_parameters);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, level_);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_checksumFlag, checksum_ ? 1 : 0);
    const MutableBytes room = out.room(ZSTD_compressBound(in.size()));
    out.commit(
        checked(ZSTD_compress2(compressor, room.data(), room.size(), in.data(), in.size()), Kind::internal));
  }

  // A frame may lack its size and a chunk may hold several, so an unknown size is found by trying.
  void decode(Bytes in, Output& out, const Context&) const override {
    const auto declared = ZSTD_getFrameContentSize(in.data(), in.size());
    for (size_t guess = declared >= ZSTD_CONTENTSIZE_ERROR ? 8 * in.size() : declared;;) {
      const MutableBytes room = out.room(guess);
      const size_t result =
          ZSTD_decompressDCtx(zstd_decompressor(), room.data(), room.size(), in.data(), in.size());
      if (ZSTD_getErrorCode(result) != ZSTD_error_dstSize_tooSmall)
        return out.commit(checked(result, Kind::corrupt));
      if (out.is_full_grown()) out.overflow();
      guess = 4 * room.size() + 1024;
    }
  }

 private:
  int level_;
  bool checksum_;
};

}  // namespace

Codec make_zstd(CodecConfig& config, const ChunkInfo&) {
  const auto level =
      static_cast<int>(config.encoding_integer("level", {.absent = 3, .min = -131072, .max = 22}));
  return std::make_unique<Zstd>(level, config.flag("checksum", false));
}

}  // namespace zarr::core
