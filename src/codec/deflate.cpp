// gzip (core specification) and zlib ("numcodecs.zlib" in format 3). Either reads both framings, since some
// writers mix up the names, and gzip may hold several members.
#include "codec/codec_type.h"
#include "codec/deflate/stream.h"

namespace zarr::core {
namespace {

bool is_gzip(Bytes bytes) { return bytes.size() >= 2 && bytes[0] == 0x1f && bytes[1] == 0x8b; }

// Takes one member off the front of `in`.
void inflate_member(Bytes& in, Output& out) {
  for (size_t guess = 8 * in.size();;) {
    const MutableBytes room = out.room(guess);
    const Inflated member = inflate_front(in, is_gzip(in) ? Framing::gzip : Framing::zlib, room);
    if (member.status == Inflated::done) {
      in = in.subspan(member.used);
      return out.commit(member.written);
    }
    if (member.status == Inflated::damaged)
      throw Error(Kind::corrupt, "the chunk is truncated or damaged, or fails its checksum");
    if (out.is_full_grown()) out.overflow();
    guess = 4 * room.size() + 1024;
  }
}

class Deflate final : public BytesCodec {
 public:
  Deflate(CodecConfig& config, const ChunkInfo& chunk, Framing framing)
      : settings_{static_cast<int>(config.encoding_integer("level", {.absent = 5, .min = -1, .max = 9})),
                  framing, chunk.planes} {
    if (settings_.level < 0) config.note("level", settings_.level = 6);  // as zlib takes it
  }

  void encode(Bytes in, Output& out, const Context& context) const override {
    deflate_stream(in, settings_, out, &context.team);
  }

  // Like Python's zlib, this ignores what follows the last member; each has passed its checksum.
  void decode(Bytes in, Output& out, const Context& context) const override {
    context.note_checksum();
    inflate_member(in, out);
    while (is_gzip(in)) inflate_member(in, out);
  }

 private:
  DeflateSettings settings_;
};

Codec make_gzip(CodecConfig& config, const ChunkInfo& chunk) {
  return std::make_unique<Deflate>(config, chunk, Framing::gzip);
}

Codec make_zlib(CodecConfig& config, const ChunkInfo& chunk) {
  return std::make_unique<Deflate>(config, chunk, Framing::zlib);
}

}  // namespace

extern constexpr CodecType gzip_codec{.name = "gzip", .make = make_gzip};
extern constexpr CodecType zlib_codec{.name = "numcodecs.zlib", .make = make_zlib};

}  // namespace zarr::core
