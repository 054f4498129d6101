// bz2 of numcodecs ("numcodecs.bz2" in format 3). A chunk may hold several streams.
#ifdef ZARR_HAVE_BZ2
#include <bzlib.h>
#endif

#include "codec/codec_type.h"

namespace zarr::core {
namespace {

#ifdef ZARR_HAVE_BZ2

// Runs `code` until its stream ends, taking from the front of `in`.
template <class Code>
void run_stream(bz_stream& stream, int (*end)(bz_stream*), Bytes& in, size_t guess, Output& out,
                const Code& code) {
  const std::unique_ptr<bz_stream, int (*)(bz_stream*)> cleanup(&stream, end);
  out.pump(guess, [&](MutableBytes& room) {
    const size_t offered = std::min<size_t>(in.size(), 1 << 30);
    stream.next_in = const_cast<char*>(as_text(in).data());
    stream.avail_in = static_cast<unsigned>(offered);
    stream.next_out = reinterpret_cast<char*>(room.data());
    stream.avail_out = static_cast<unsigned>(room.size());
    const int result = code(offered == in.size());
    if (result == BZ_MEM_ERROR) throw std::bad_alloc();
    const bool stalled =
        result != BZ_STREAM_END && stream.avail_in == offered && stream.avail_out == room.size();
    if (result < 0 || stalled)
      throw Error(Kind::corrupt, "the chunk is truncated or damaged, or fails its checksum");
    in = in.subspan(offered - stream.avail_in);
    room = room.last(stream.avail_out);
    return result == BZ_STREAM_END;
  });
}

class Bz2 final : public BytesCodec {
 public:
  explicit Bz2(int level) : level_(level) {}

  void encode(Bytes in, Output& out, const Context&) const override {
    bz_stream stream{};
    if (BZ2_bzCompressInit(&stream, level_, 0, 0) != BZ_OK) throw std::bad_alloc();
    run_stream(stream, BZ2_bzCompressEnd, in, in.size(), out,
               [&](bool last) { return BZ2_bzCompress(&stream, last ? BZ_FINISH : BZ_RUN); });
  }

  void decode(Bytes in, Output& out, const Context& context) const override {
    context.note_checksum();
    do {
      bz_stream stream{};
      if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) throw std::bad_alloc();
      run_stream(stream, BZ2_bzDecompressEnd, in, 8 * in.size(), out,
                 [&](bool) { return BZ2_bzDecompress(&stream); });
    } while (as_text(in).starts_with("BZh"));
  }

 private:
  int level_;
};

Codec make_bz2(CodecConfig& config, const ChunkInfo&) {
  return std::make_unique<Bz2>(
      static_cast<int>(config.encoding_integer("level", {.absent = 1, .min = 1, .max = 9})));
}

#else
constexpr MakeCodec* make_bz2 = nullptr;
#endif

}  // namespace

extern constexpr CodecType bz2_codec{
    .name = "numcodecs.bz2",
    .make = make_bz2,
    .library = "libbz2",
    .encoder_bytes = [](const Json&) { return size_t{8} << 20; },
};

}  // namespace zarr::core
