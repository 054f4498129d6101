// gzip (core specification) and zlib ("numcodecs.zlib" in format 3), through libdeflate where the
// build has it. Either reads both framings, since some writers mix up the names, and gzip may hold
// several members.
#include <zlib.h>

#include "base/deflate_context.h"
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

bool is_gzip(Bytes bytes) { return bytes.size() >= 2 && bytes[0] == 0x1f && bytes[1] == 0x8b; }

[[noreturn]] void damaged() {
  throw Error(Kind::corrupt, "the chunk is truncated or damaged, or fails its checksum");
}

#ifdef ZARR_HAVE_LIBDEFLATE

void deflate_all(Bytes in, int level, bool gzip, Output& out) {
  libdeflate_compressor* const compressor = deflate_compressor(level);
  const MutableBytes room = out.room(libdeflate_gzip_compress_bound(compressor, in.size()));
  const size_t size = (gzip ? libdeflate_gzip_compress : libdeflate_zlib_compress)(
      compressor, in.data(), in.size(), room.data(), room.size());
  if (size == 0) throw Error(Kind::internal, "libdeflate passed its own bound");
  out.commit(size);
}

// Takes one member off the front of `in`.
void inflate_member(Bytes& in, Output& out) {
  const auto decompress = is_gzip(in) ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex;
  for (size_t guess = 8 * in.size();;) {
    const MutableBytes room = out.room(guess);
    size_t used = 0;
    size_t written = 0;
    const libdeflate_result result =
        decompress(deflate_decompressor(), in.data(), in.size(), room.data(), room.size(), &used, &written);
    if (result == LIBDEFLATE_SUCCESS) {
      in = in.subspan(used);
      return out.commit(written);
    }
    if (result != LIBDEFLATE_INSUFFICIENT_SPACE) damaged();
    if (out.is_full_grown()) out.overflow();
    guess = 4 * room.size() + 1024;
  }
}

#else

// Runs `code` until its stream ends, taking from the front of `in`.
template <class Code>
void run_stream(z_stream& stream, int (*end)(z_stream*), Bytes& in, size_t guess, Output& out,
                const Code& code) {
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, end);
  out.pump(guess, [&](MutableBytes& room) {
    const size_t offered = std::min<size_t>(in.size(), 1 << 30);
    stream.next_in = in.data();
    stream.avail_in = static_cast<uInt>(offered);
    stream.next_out = room.data();
    stream.avail_out = static_cast<uInt>(room.size());
    const int result = code(offered == in.size());
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    if (result != Z_OK && result != Z_STREAM_END) damaged();
    in = in.subspan(offered - stream.avail_in);
    room = room.last(stream.avail_out);
    return result == Z_STREAM_END;
  });
}

void deflate_all(Bytes in, int level, bool gzip, Output& out) {
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, gzip ? 31 : 15, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  run_stream(stream, deflateEnd, in, deflateBound(&stream, in.size()), out,
             [&](bool last) { return deflate(&stream, last ? Z_FINISH : Z_NO_FLUSH); });
}

// Takes one member off the front of `in`.
void inflate_member(Bytes& in, Output& out) {
  z_stream stream{};
  if (inflateInit2(&stream, is_gzip(in) ? 31 : 15) != Z_OK) throw std::bad_alloc();
  run_stream(stream, inflateEnd, in, 8 * in.size(), out, [&](bool) { return inflate(&stream, Z_NO_FLUSH); });
}

#endif

class Deflate final : public BytesCodec {
 public:
  Deflate(CodecConfig& config, bool gzip)
      : level_(static_cast<int>(config.encoding_integer("level", {.absent = 5, .min = -1, .max = 9}))),
        gzip_(gzip) {
    if (level_ == Z_DEFAULT_COMPRESSION) config.note("level", level_ = 6);
  }

  void encode(Bytes in, Output& out, const Context&) const override { deflate_all(in, level_, gzip_, out); }

  // Like Python's zlib, this ignores what follows the last member; each has passed its checksum.
  void decode(Bytes in, Output& out, const Context& context) const override {
    context.note_checksum();
    inflate_member(in, out);
    while (is_gzip(in)) inflate_member(in, out);
  }

 private:
  int level_;
  bool gzip_;
};

Codec make_gzip(CodecConfig& config, const ChunkInfo&) { return std::make_unique<Deflate>(config, true); }

Codec make_zlib(CodecConfig& config, const ChunkInfo&) { return std::make_unique<Deflate>(config, false); }

}  // namespace

extern constexpr CodecType gzip_codec{.name = "gzip", .make = make_gzip};
extern constexpr CodecType zlib_codec{.name = "numcodecs.zlib", .make = make_zlib};

}  // namespace zarr::core
