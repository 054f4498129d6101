// A filter in the place of a bytes codec, as format 2 has them.
#include "codec/bytes_stack.h"

namespace zarr::core {
namespace {

class FilterOnBytes final : public BytesCodec {
 public:
  explicit FilterOnBytes(std::unique_ptr<Filter> filter)
      : filter_(std::move(filter)),
        swap_decoded_(make_byte_swapper(filter_->decoded_type)),
        swap_encoded_(make_byte_swapper(filter_->encoded_type)) {}

  SizeBound encoded_size(SizeBound decoded) const override {
    const size_t count = decoded.exact ? count_in(decoded.bytes) : decoded.bytes / filter_->decoded_type.size;
    return {encoded_bytes(count), decoded.exact};
  }

  void encode(Bytes in, Output& out, const Context&) const override {
    const size_t count = count_in(in.size());
    run(in, swap_decoded_.get(), out.take(encoded_bytes(count)), swap_encoded_.get(),
        [&](const Byte* from, Byte* to) { filter_->encode(from, to, count); });
  }

  bool needs_old() const override { return filter_->loss() != Filter::Loss::none; }

  void encode_over(Bytes in, Bytes old, Output& out, const Context&) const override {
    const size_t count = count_in(in.size());
    const Buffer swapped = swap_encoded_ ? Buffer(old.size()) : Buffer();
    if (swap_encoded_) swap(*swap_encoded_, old, swapped.data());
    run(in, swap_decoded_.get(), out.take(encoded_bytes(count)), swap_encoded_.get(),
        [&](const Byte* from, Byte* to) {
          filter_->encode(from, to, count);
          filter_->keep_unchanged(from, swap_encoded_ ? swapped.data() : old.data(), to, count);
        });
  }

  void decode(Bytes in, Output& out, const Context&) const override {
    const size_t count = filter_->decoded_count(in);
    if (encoded_bytes(count) != in.size())
      throw Error(Kind::corrupt, "a size of ", in.size(), " bytes holds no whole number of elements");
    if (filter_->reach == Filter::Reach::nothing) return out.borrow(in);
    run(in, swap_encoded_.get(), out.take(count * filter_->decoded_type.size), swap_decoded_.get(),
        [&](const Byte* from, Byte* to) { filter_->decode(from, to, count); });
  }

  // Bit rounding must not cost an array its partial reads.
  bool has_parts() const override { return filter_->reach == Filter::Reach::nothing; }

  std::unique_ptr<Source> open_parts(Source& encoded, size_t size, const Context&) const override {
    if (encoded.has_parts()) return std::make_unique<SliceSource>(encoded, 0, size);
    return std::make_unique<MemorySource>(encoded.whole());
  }

 private:
  size_t count_in(size_t bytes) const {
    if (bytes % filter_->decoded_type.size != 0)
      throw Error(Kind::corrupt, "a size of ", bytes, " bytes holds no whole number of ",
                  filter_->decoded_type.name());
    return bytes / filter_->decoded_type.size;
  }

  size_t encoded_bytes(size_t count) const {
    return checked_multiply(filter_->encoded_count(count), filter_->encoded_type.size);
  }

  static void swap(const Converter& swapper, Bytes from, Byte* to) {
    swapper.convert(from.data(), to, from.size() / swapper.from_bytes);
  }

  static void run(Bytes in, const Converter* swap_in, MutableBytes out, const Converter* swap_out,
                  FunctionRef<void(const Byte*, Byte*)> convert) {
    const Buffer before = swap_in != nullptr ? Buffer(in.size()) : Buffer();
    const Buffer after = swap_out != nullptr ? Buffer(out.size()) : Buffer();
    if (swap_in != nullptr) swap(*swap_in, in, before.data());
    convert(swap_in != nullptr ? before.data() : in.data(), swap_out != nullptr ? after.data() : out.data());
    if (swap_out != nullptr) swap(*swap_out, after.span(), out.data());
  }

  std::unique_ptr<Filter> filter_;
  std::unique_ptr<Converter> swap_decoded_;
  std::unique_ptr<Converter> swap_encoded_;
};

}  // namespace

std::unique_ptr<BytesCodec> filter_on_bytes(std::unique_ptr<Filter> filter) {
  return std::make_unique<FilterOnBytes>(std::move(filter));
}

}  // namespace zarr::core
