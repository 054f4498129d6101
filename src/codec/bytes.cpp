// bytes: core specification. The elements in C order, in either byte order.
#include "codec/codec_type.h"
#include "index/gather.h"

namespace zarr::core {
namespace {

// NumPy stores any byte as true, but a bool of C++, Rust or Julia must be 0 or 1.
class StrictBooleans final : public Converter {
 public:
  StrictBooleans() : Converter(1, 1) {}

  void convert(const Byte* from, Byte* to, size_t count) const override {
    for (size_t i = 0; i < count; ++i) to[i] = from[i] != 0;
  }
};

class PlainBytes final : public Serializer {
 public:
  explicit PlainBytes(const DataType& type)
      : element_bytes_(type.size),
        converter_(type.code == Type::boolean ? std::make_unique<StrictBooleans>()
                                              : make_byte_swapper(type)) {}

  SizeBound encoded_size(ShapeView shape, size_t max_chunk_bytes) const override {
    return SizeBound::exactly(decoded_chunk_bytes(shape, element_bytes_, max_chunk_bytes));
  }

  FirstRead first_read(ShapeView) const override { return {FirstRead::Part::prefix, 0}; }

  void read(Source& bytes, ShapeView shape, const Selection& selection, const Target& target,
            const Context& context) const override {
    const ChainedConverter both(converter_.get(), target.converter);
    gather(bytes, shape, element_bytes_, selection, {target.base, both.get()}, context.team);
  }

  void encode(Bytes elements, ShapeView, Encoded& out, const Context&) const override {
    if (converter_) {
      const MutableBytes converted = out.buffers.emplace_back(elements.size()).span();
      converter_->convert(elements.data(), converted.data(), elements.size() / element_bytes_);
      elements = converted;
    }
    out.pieces.push_back(elements);
  }

 private:
  size_t element_bytes_;
  std::unique_ptr<Converter> converter_;  // the same in both directions
};

Codec make_bytes(CodecConfig& config, const ChunkInfo& chunk) {
  if (chunk.type.is_variable()) throw Error(Kind::corrupt, "it cannot store the type ", chunk.type.name());
  const bool big = config.choice("endian", {"little", "big"}) == "big";
  // Without the setting the type decides, since a struct of format 2 may mix byte orders.
  return std::make_unique<PlainBytes>(config.raw("endian").is_null() ? chunk.type
                                                                     : chunk.type.with_byte_order(big));
}

}  // namespace

extern constexpr CodecType bytes_codec{
    .name = "bytes",
    .alias = "endian",  // its name in drafts of format 3
    .stage = Stage::serializer,
    .make = make_bytes,
};

}  // namespace zarr::core
