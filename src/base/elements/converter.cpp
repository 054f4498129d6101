#include "base/elements/converter.h"

#include <algorithm>

#include "base/vectorise.h"

namespace zarr::core {
namespace {

ZARR_VECTORISED void swap_words(const Byte* __restrict from, Byte* __restrict to, size_t width,
                                size_t count) {
  if (width == 2) {
    for (size_t i = 0; i < count; ++i) store(to + 2 * i, __builtin_bswap16(load<uint16_t>(from + 2 * i)));
  } else if (width == 4) {
    for (size_t i = 0; i < count; ++i) store(to + 4 * i, __builtin_bswap32(load<uint32_t>(from + 4 * i)));
  } else {
    for (size_t i = 0; i < count; ++i) store(to + 8 * i, __builtin_bswap64(load<uint64_t>(from + 8 * i)));
  }
}

bool has_big_endian(const DataType& type) {
  return (type.big_endian && type.word_bytes() > 1) ||
         std::any_of(type.fields.begin(), type.fields.end(),
                     [](const Field& field) { return has_big_endian(field.type); });
}

void swap_elements(const DataType& type, const Byte* from, Byte* to, size_t count) {
  const size_t word = type.word_bytes();
  if (type.big_endian && word > 1) return swap_words(from, to, word, count * type.size / word);
  if (type.fields.empty()) return copy_bytes({from, count * type.size}, to);
  for (size_t i = 0; i < count; ++i) {
    for (const Field& field : type.fields) {
      swap_elements(field.type, from, to, element_count(field.shape));
      from += field.size();
      to += field.size();
    }
  }
}

class ByteSwapper final : public Converter {
 public:
  explicit ByteSwapper(const DataType& type) : Converter(type.size, type.size), type_(type) {}

  void convert(const Byte* from, Byte* to, size_t count) const override {
    swap_elements(type_, from, to, count);
  }

 private:
  DataType type_;
};

}  // namespace

ChainedConverter::ChainedConverter(const Converter* first, const Converter* second)
    : Converter(first != nullptr ? first->from_bytes : 0, second != nullptr ? second->to_bytes : 0),
      first_(first),
      second_(second) {}

void ChainedConverter::convert(const Byte* from, Byte* to, size_t count) const {
  const size_t batch = std::max<size_t>(1, 8192 / first_->to_bytes);  // stays in the first cache
  const Buffer between(std::min(batch, count) * first_->to_bytes);
  for (size_t done = 0; done < count; done += batch) {
    const size_t now = std::min(batch, count - done);
    first_->convert(from + done * from_bytes, between.data(), now);
    second_->convert(between.data(), to + done * to_bytes, now);
  }
}

void StringKeeper::convert(const Byte* from, Byte* to, size_t count) const {
  size_t total = 0;
  for (size_t i = 0; i < count; ++i) total += load<StringCell>(from + i * from_bytes).size();
  MutableBytes room = arena_.allocate(total);
  for (size_t i = 0; i < count; ++i) {
    const Bytes text = as_bytes(load<StringCell>(from + i * from_bytes));
    copy_bytes(text, room.data());
    store(to + i * to_bytes, as_text(room.first(text.size())));
    room = room.subspan(text.size());
  }
}

std::unique_ptr<Converter> make_byte_swapper(const DataType& type) {
  return has_big_endian(type) ? std::make_unique<ByteSwapper>(type) : nullptr;
}

}  // namespace zarr::core
