// vlen-utf8 and vlen-bytes: registered extensions, with the same names in both formats.
// A count, then each element as its length and its bytes; the numbers are little-endian uint32.
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

class VariableLength final : public Serializer {
 public:
  SizeBound encoded_size(ShapeView shape, size_t max_chunk_bytes) const override {
    decoded_chunk_bytes(shape, sizeof(StringCell), max_chunk_bytes);
    if (element_count(shape) > UINT32_MAX)
      throw Error(Kind::limit, "a chunk of shape ", shape, " has more strings than vlen can count");
    return SizeBound::at_most(max_chunk_bytes);
  }

  void read(Source& bytes, ShapeView shape, const Selection& selection, const Target& target,
            const Context&) const override {
    Bytes rest = bytes.whole();
    const auto take = [&](size_t count) {
      if (count > rest.size()) throw Error(Kind::corrupt, "vlen: the chunk ends inside a string");
      return std::exchange(rest, rest.subspan(count)).first(count);
    };
    const size_t count = load<uint32_t>(take(4).data());
    if (count != static_cast<size_t>(element_count(shape))) {
      throw Error(Kind::corrupt, "vlen: the chunk holds ", count, " strings, but its size should be ",
                  element_count(shape));
    }
    const Buffer cells(count * sizeof(StringCell));
    for (size_t i = 0; i < count; ++i)
      store(cells.data() + i * sizeof(StringCell), as_text(take(load<uint32_t>(take(4).data()))));
    copy_out(cells.data(), shape, sizeof(StringCell), selection, target);
  }

  void encode(Bytes elements, ShapeView, Encoded& out, const Context& context) const override {
    const size_t count = elements.size() / sizeof(StringCell);
    const auto cell = [&](size_t i) { return as_bytes(load<StringCell>(&elements[i * sizeof(StringCell)])); };
    size_t total = 4 + 4 * count;
    for (size_t i = 0; i < count; ++i) {
      if (cell(i).size() > UINT32_MAX)
        throw Error(Kind::limit, "a string of ", cell(i).size(), " bytes is past vlen's limit of 4 GiB");
      total += cell(i).size();
    }
    if (total > context.max_chunk_bytes)
      throw Error(Kind::limit, "the chunk's strings have ", total,
                  " bytes, past the limit of the option max_chunk_bytes");
    const MutableBytes bytes = out.buffers.emplace_back(total).span();
    store(bytes.data(), static_cast<uint32_t>(count));
    for (size_t i = 0, at = 4; i < count; at += 4 + cell(i++).size()) {
      store(&bytes[at], static_cast<uint32_t>(cell(i).size()));
      copy_bytes(cell(i), bytes.data() + at + 4);
    }
    out.pieces.push_back(bytes);
  }
};

Codec make_vlen(CodecConfig& config, const ChunkInfo& chunk) {
  if (!chunk.type.is_variable()) throw Error(Kind::corrupt, "it cannot store the type ", chunk.type.name());
  config.rename(chunk.type.code == Type::string ? "vlen-utf8" : "vlen-bytes");
  return std::make_unique<VariableLength>();
}

}  // namespace

extern constexpr CodecType vlen_utf8_codec{
    .name = "vlen-utf8",
    .stage = Stage::serializer,
    .make = make_vlen,
    .v2 = {V2Place::filter},
};
extern constexpr CodecType vlen_bytes_codec{
    .name = "vlen-bytes",
    .stage = Stage::serializer,
    .make = make_vlen,
    .v2 = {V2Place::filter},
};

}  // namespace zarr::core
