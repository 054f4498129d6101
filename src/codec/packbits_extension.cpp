// packbits: a registered extension of format 3, and not numcodecs' filter of that name. Some bits of each
// number follow each other without gaps, the first in the lowest bit of a byte.
#include "base/elements/small_type.h"
#include "codec/codec_type.h"

namespace zarr::core {
namespace {

// A number, or one part of a complex one.
struct PackedPart {
  size_t bytes;  // in memory
  int bits;      // that its type has
  bool is_signed;
  int first_bit = 0;
  int kept_bits = 0;
};

uint64_t low_bits(uint64_t value, int count) {
  return count < 64 ? value & ((uint64_t{1} << count) - 1) : value;
}

class PackedBits final : public Serializer {
 public:
  enum class CountByte { none, first, last };  // It tells the number of padding bits.

  PackedBits(const DataType& type, PackedPart part, CountByte count_byte)
      : element_bytes_(type.size),
        is_bool_(type.code == Type::boolean),
        part_(part),
        count_byte_(count_byte) {}

  SizeBound encoded_size(ShapeView shape, size_t max_chunk_bytes) const override {
    return SizeBound::exactly(stored_bytes(decoded_chunk_bytes(shape, element_bytes_, max_chunk_bytes)));
  }

  void read(Source& bytes, ShapeView shape, const Selection& selection, const Target& target,
            const Context&) const override {
    const Buffer elements(byte_count(shape, element_bytes_));
    const Bytes stored = bytes.whole();
    if (count_byte_ != CountByte::none &&
        (count_byte_ == CountByte::first ? stored.front() : stored.back()) != padding_bits(elements.size()))
      throw Error(Kind::corrupt, "packbits: the chunk's count of padding bits is wrong");
    const Byte* next = stored.data() + (count_byte_ == CountByte::first ? 1 : 0);
    __uint128_t waiting = 0;
    int waiting_bits = 0;
    for (size_t at = 0; at < elements.size(); at += part_.bytes) {
      for (; waiting_bits < part_.kept_bits; waiting_bits += 8)
        waiting |= __uint128_t{*next++} << waiting_bits;
      const uint64_t value = unpacked(low_bits(static_cast<uint64_t>(waiting), part_.kept_bits));
      std::memcpy(elements.data() + at, &value, part_.bytes);
      waiting >>= part_.kept_bits;
      waiting_bits -= part_.kept_bits;
    }
    copy_out(elements.data(), shape, element_bytes_, selection, target);
  }

  void encode(Bytes elements, ShapeView, Encoded& out, const Context&) const override {
    const MutableBytes stored = out.buffers.emplace_back(stored_bytes(elements.size())).span();
    Byte* next = stored.data();
    if (count_byte_ == CountByte::first) *next++ = padding_bits(elements.size());
    __uint128_t waiting = 0;
    int waiting_bits = 0;
    for (size_t at = 0; at < elements.size(); at += part_.bytes) {
      waiting |= __uint128_t{packed(&elements[at])} << waiting_bits;
      for (waiting_bits += part_.kept_bits; waiting_bits >= 8; waiting_bits -= 8, waiting >>= 8)
        *next++ = static_cast<Byte>(waiting);
    }
    if (waiting_bits > 0) *next++ = static_cast<Byte>(waiting);
    if (count_byte_ == CountByte::last) *next = padding_bits(elements.size());
    out.pieces.push_back(stored);
  }

 private:
  size_t used_bits(size_t decoded_bytes) const {
    return checked_multiply<size_t>(decoded_bytes / part_.bytes, part_.kept_bits);
  }
  size_t stored_bytes(size_t decoded_bytes) const {
    return divide_up<size_t>(used_bits(decoded_bytes), 8) + (count_byte_ == CountByte::none ? 0 : 1);
  }
  Byte padding_bits(size_t decoded_bytes) const { return (8 - used_bits(decoded_bytes) % 8) % 8; }

  uint64_t unpacked(uint64_t kept) const {
    const bool is_negative = part_.is_signed && (kept >> (part_.kept_bits - 1)) != 0;
    const uint64_t extended = is_negative ? kept | ~low_bits(UINT64_MAX, part_.kept_bits) : kept;
    return low_bits(extended << part_.first_bit, part_.bits);
  }

  uint64_t packed(const Byte* part) const {
    uint64_t value = 0;
    std::memcpy(&value, part, part_.bytes);
    if (is_bool_) return value != 0 ? 1 : 0;
    const uint64_t kept = low_bits(value >> part_.first_bit, part_.kept_bits);
    if (unpacked(kept) != value)
      throw Error(Kind::out_of_range, "packbits: a value needs other bits than ", part_.first_bit, " to ",
                  part_.first_bit + part_.kept_bits - 1);
    return kept;
  }

  size_t element_bytes_;
  bool is_bool_;
  PackedPart part_;
  CountByte count_byte_;
};

PackedPart whole_part(const ChunkInfo& chunk) {
  if (const SmallType* small = chunk.codes_of)
    return {small->code_bytes(), small->bits, small->in_memory == Type::int8};
  const DataType part = chunk.type.component();
  if (!part.is_numeric()) throw Error(Kind::corrupt, "it cannot store the type ", chunk.type.name());
  return {part.size, part.code == Type::boolean ? 1 : 8 * static_cast<int>(part.size),
          (part.code >= Type::int8 && part.code <= Type::int64) || part.is_time()};
}

Codec make_packed_bits(CodecConfig& config, const ChunkInfo& chunk) {
  using CountByte = PackedBits::CountByte;
  const std::string padding = config.choice("padding_encoding", {"none", "first_byte", "last_byte"});
  PackedPart part = whole_part(chunk);
  const int64_t highest = part.bits - 1;
  const int64_t first = config.integer("first_bit", {.absent = 0, .max = highest});
  const int64_t last = config.integer("last_bit", {.absent = highest, .min = first, .max = highest});
  part.first_bit = static_cast<int>(first);
  part.kept_bits = static_cast<int>(last - first + 1);
  return std::make_unique<PackedBits>(chunk.type, part,
                                      padding == "none"         ? CountByte::none
                                      : padding == "first_byte" ? CountByte::first
                                                                : CountByte::last);
}

}  // namespace

extern constexpr CodecType packbits_extension_codec{
    .name = "packbits",
    .alias = "packbits3",  // in the shorthand, where "packbits" is numcodecs'
    .stage = Stage::serializer,
    .make = make_packed_bits,
    .v2 = {V2Place::nowhere},
};

}  // namespace zarr::core
