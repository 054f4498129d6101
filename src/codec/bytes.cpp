// bytes: core specification. The elements in C order, in either byte order.
#include "codec/registry.h"
#include "index/gather.h"

namespace zarr::core {
namespace {

class PlainBytes final : public Serializer {
 public:
  explicit PlainBytes(const DataType& type) : element_bytes_(type.size), swapper_(make_byte_swapper(type)) {}

  SizeBound encoded_size(ShapeView shape, size_t max_chunk_bytes) const override {
    return SizeBound::exactly(decoded_chunk_bytes(shape, element_bytes_, max_chunk_bytes));
  }

  FirstRead first_read(ShapeView) const override { return {FirstRead::Part::prefix, 0}; }

  void read(Source& bytes, ShapeView shape, const Selection& selection, const Target& target,
            const Context&) const override {
    const ChainedConverter converter(swapper_.get(), target.converter);
    gather(bytes, shape, element_bytes_, selection, {target.base, converter.get()});
  }

  void encode(Bytes elements, ShapeView, Encoded& out, const Context&) const override {
    if (swapper_) {
      const MutableBytes swapped = out.buffers.emplace_back(elements.size()).span();
      swapper_->convert(elements.data(), swapped.data(), elements.size() / element_bytes_);
      elements = swapped;
    }
    out.pieces.push_back(elements);
  }

 private:
  size_t element_bytes_;
  std::unique_ptr<Converter> swapper_;
};

}  // namespace

Codec make_bytes(CodecConfig& config, const ChunkInfo& chunk) {
  if (chunk.type.is_variable()) throw Error(Kind::corrupt, "it cannot store the type ", chunk.type.name());
  const bool big = config.choice("endian", {"little", "big"}) == "big";
  // Without the setting the type decides, since a struct of format 2 may mix byte orders.
  return std::make_unique<PlainBytes>(config.raw("endian").is_null() ? chunk.type
                                                                     : chunk.type.with_byte_order(big));
}

}  // namespace zarr::core
