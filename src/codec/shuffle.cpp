// shuffle of numcodecs ("numcodecs.shuffle" in format 3): the first byte of every element, then the
// second, and so on. As in HDF5, bytes after the last whole element stay as they are.
#include "base/memory/byte_planes.h"
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

class Shuffle final : public BytesCodec {
 public:
  Shuffle(size_t width, bool is_new) : width_(width), is_new_(is_new) {}

  SizeBound encoded_size(SizeBound decoded) const override {
    if (is_new_ && width_ > 1 && (!decoded.exact || decoded.bytes % width_ != 0))
      throw Error(Kind::corrupt, "its input is not always a multiple of elementsize ", width_);
    return decoded;
  }

  size_t planes() const override { return width_; }

  void encode(Bytes in, Output& out, const Context&) const override {
    // numcodecs could not read it back.
    if (in.size() % width_ != 0)
      throw Error(Kind::invalid_argument, in.size(), " bytes is not a multiple of elementsize ", width_);
    shuffle(in, width_, out.take(in.size()).data());
  }

  void decode(Bytes in, Output& out, const Context&) const override {
    unshuffle(in, width_, out.take(in.size()).data());
  }

 private:
  size_t width_;
  bool is_new_;
};

Codec make_shuffle(CodecConfig& config, const ChunkInfo& chunk) {
  // netCDF writes 0 to mean the size of the array's own element.
  const auto given = static_cast<size_t>(config.integer("elementsize", {.absent = 0, .max = INT32_MAX}));
  const size_t width = given == 0 ? chunk.type.size : given;
  config.note("elementsize", width);
  return std::make_unique<Shuffle>(width, chunk.strictness != Strictness::stored);
}

}  // namespace

extern constexpr CodecType shuffle_codec{
    .name = "numcodecs.shuffle",
    .make = make_shuffle,
    .v2 = {V2Place::filter},
};

}  // namespace zarr::core
