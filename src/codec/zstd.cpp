// zstd: a registered extension, with the same name in both formats.
#include <zstd_errors.h>

#include "codec/codec_type.h"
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

bool all_frames_have_checksums(Bytes frames) {
  constexpr Byte checksum_flag = 4;
  while (!frames.empty()) {
    const size_t size = ZSTD_findFrameCompressedSize(frames.data(), frames.size());
    if (ZSTD_isError(size) != 0) return false;
    if (load<uint32_t>(frames.data()) == ZSTD_MAGICNUMBER && (frames[4] & checksum_flag) == 0) return false;
    frames = frames.subspan(size);
  }
  return true;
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
  void decode(Bytes in, Output& out, const Context& context) const override {
    if (context.audit != nullptr && all_frames_have_checksums(in)) context.note_checksum();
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

Codec make_zstd(CodecConfig& config, const ChunkInfo&) {
  const auto level =
      static_cast<int>(config.encoding_integer("level", {.absent = 3, .min = -131072, .max = 22}));
  return std::make_unique<Zstd>(level, config.flag("checksum", false));
}

// Its tables double with about every second level.
size_t zstd_encoder_bytes(const Json& settings) {
  return size_t{3} << (18 + std::clamp<int64_t>(settings.at("level").integer(), 2, 22) / 2);
}

// Older readers of format 2 refuse this setting.
void respell_zstd(Json& settings) {
  if (settings.get("checksum") == false) settings.erase("checksum");
}

}  // namespace

extern constexpr CodecType zstd_codec{
    .name = "zstd",
    .make = make_zstd,
    .encoder_bytes = zstd_encoder_bytes,
    .v2 = {.respell = respell_zstd},
};

}  // namespace zarr::core
