// Four-byte checksums: crc32c of the core specification, and crc32, adler32 and fletcher32 of
// numcodecs. A chunk under a checksum is always read whole and verified.
#include "base/crc32c.h"
#include "base/inflate.h"
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

uint32_t sum_crc32(Bytes bytes) { return extend_crc32(0, bytes); }

// HDF5's form: big-endian words, and sums in ones' complement, so a multiple of 65535 is 65535.
uint32_t fletcher32(Bytes bytes) {
  uint64_t low = 0;
  uint64_t high = 0;
  const auto reduce = [](uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 65535 + 1; };
  for (size_t at = 0; at < bytes.size(); at += 2) {
    low += bytes[at] << 8 | (at + 1 < bytes.size() ? bytes[at + 1] : 0);
    high += low;
    if (at % 65536 == 0) {
      low = reduce(low);
      high = reduce(high);
    }
  }
  return static_cast<uint32_t>(reduce(high) << 16 | reduce(low));
}

class Checksum final : public BytesCodec {
 public:
  Checksum(uint32_t (*sum)(Bytes), bool at_start) : sum_(sum), at_start_(at_start) {}

  SizeBound encoded_size(SizeBound decoded) const override { return {decoded.bytes + 4, decoded.exact}; }

  void encode(Bytes in, Output& out, const Context&) const override {
    Byte* const to = out.take(in.size() + 4).data();
    copy_bytes(in, to + (at_start_ ? 4 : 0));
    store(to + (at_start_ ? 0 : in.size()), sum_(in));
  }

  void decode(Bytes in, Output& out, const Context& context) const override {
    context.note_checksum();
    if (in.size() < 4)
      throw Error(Kind::corrupt, "a chunk of ", in.size(), " bytes is too short to hold a checksum");
    const Bytes payload = in.subspan(at_start_ ? 4 : 0, in.size() - 4);
    const auto stored = load<uint32_t>(&in[at_start_ ? 0 : payload.size()]);
    const uint32_t computed = sum_(payload);
    if (stored != computed)
      throw Error(Kind::corrupt, "the chunk's checksum is ", computed, " but ", stored,
                  " is stored; restore or rewrite it");
    out.borrow(payload);
  }

 private:
  uint32_t (*sum_)(Bytes);
  bool at_start_;
};

// The usual location is not written, since older readers refuse the setting.
bool is_at_start(CodecConfig& config, bool usually) {
  const Json& location = config.raw("location");
  if (location.is_null() || location == (usually ? "start" : "end")) return usually;
  return config.choice("location", {"start", "end"}) == "start";
}

Codec make_crc32c(CodecConfig& config, const ChunkInfo&) {
  const bool at_start = is_at_start(config, false);
  if (at_start) config.rename("numcodecs.crc32c");  // the core codec has no such setting
  return std::make_unique<Checksum>(crc32c, at_start);
}

Codec make_crc32(CodecConfig& config, const ChunkInfo&) {
  return std::make_unique<Checksum>(sum_crc32, is_at_start(config, true));
}

Codec make_adler32(CodecConfig& config, const ChunkInfo&) {
  return std::make_unique<Checksum>(sum_adler32, is_at_start(config, true));
}

Codec make_fletcher32(CodecConfig&, const ChunkInfo&) {
  return std::make_unique<Checksum>(fletcher32, false);
}

}  // namespace

extern constexpr CodecType crc32c_codec{.name = "crc32c", .make = make_crc32c};
extern constexpr CodecType crc32_codec{.name = "numcodecs.crc32", .make = make_crc32};
extern constexpr CodecType adler32_codec{.name = "numcodecs.adler32", .make = make_adler32};
// As a compressor in format 2, it would break the reads of whole chunks in zarr-python 2.
extern constexpr CodecType fletcher32_codec{
    .name = "numcodecs.fletcher32",
    .make = make_fletcher32,
    .v2 = {V2Place::filter},
};

}  // namespace zarr::core
