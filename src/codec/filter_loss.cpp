// Keeps filters from changing values that they have stored before.
#include "codec/chain.h"

namespace zarr::core {

void Filter::keep_unchanged(const Byte* from, const Byte* old, Byte* to, size_t count) const {
  const size_t size = decoded_type.size;
  const Buffer before(count * size);
  decode(old, before.data(), count);
  for (size_t i = 0; i < count; ++i) {
    if (std::memcmp(from + i * size, before.data() + i * size, size) == 0)
      std::memcpy(to + i * encoded_type.size, old + i * encoded_type.size, encoded_type.size);
  }
}

Buffer Chain::decode_values(Bytes codes) const {
  Buffer held;
  for (auto named = value_filters_.rbegin(); named != value_filters_.rend(); ++named) {
    const Filter& filter = *named->second;
    const size_t count = codes.size() / filter.encoded_type.size;
    Buffer decoded(count * filter.decoded_type.size);
    filter.decode(codes.data(), decoded.data(), count);
    held = std::move(decoded);
    codes = held.span();
  }
  return held;
}

bool Chain::loses() const {
  return !losses_.empty() || (container_ != nullptr && container_->inner_chain().loses());
}

void Chain::check_partial_write() const {
  serializer_->check_partial_write();
  if (container_ != nullptr) container_->inner_chain().check_partial_write();
}

bool Chain::repeats_values() const {
  if (container_ != nullptr && container_->inner_chain().loses())
    return losses_.empty() && sees_values_ && container_->inner_chain().repeats_values();
  if (loses_by_neighbours_) return false;
  if (loses_at_most_once()) return true;

  // Values that are packed into one or two bytes are few enough to try them all.
  const size_t size = value_filters_.back().second->encoded_type.size;
  if (size > 2) return false;
  const Buffer codes(size << (8 * size));
  for (size_t code = 0; code < codes.size() / size; ++code)
    std::memcpy(codes.data() + code * size, &code, size);
  try {
    const Buffer values = decode_values(codes.span());
    return as_text(decode_values(encode_values(values.span()).span()).span()) == as_text(values.span());
  } catch (const Error&) {
    return false;
  }
}

bool Chain::alters(Bytes element) const {
  if (losses_.empty() || value_filters_.empty()) {
    return container_ != nullptr && value_filters_.empty() && container_->inner_chain().alters(element);
  }
  try {
    return as_text(decode_values(encode_values(element).span()).span()) != as_text(element);
  } catch (const Error&) {
    return false;
  }
}

}  // namespace zarr::core
