// The kinds of codec. A chain is permutations and filters, one serializer, then bytes codecs.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "base/source.h"
#include "codec/config.h"
#include "codec/context.h"
#include "codec/output.h"
#include "codec/shard_growth.h"
#include "codec/shard_stream.h"
#include "index/transfer.h"

namespace zarr::core {

struct SizeBound {
  size_t bytes;
  bool exact;

  static SizeBound exactly(size_t bytes) { return {bytes, true}; }
  static SizeBound at_most(size_t bytes) { return {bytes, false}; }
};

// Bytes to bytes.
class BytesCodec {
 public:
  virtual ~BytesCodec() = default;

  // Also refuses a size past the codec's own limit. The default suits any compressor.
  virtual SizeBound encoded_size(SizeBound decoded) const {
    return SizeBound::at_most(decoded.bytes + decoded.bytes / 2 + 65536);
  }

  virtual void encode(Bytes in, Output& out, const Context& context) const = 0;
  virtual void decode(Bytes in, Output& out, const Context& context) const = 0;

  // A codec that can decode a part alone gives a source of the `size` decoded bytes, which asks
  // `encoded` for no more than it needs.
  virtual bool has_parts() const { return false; }
  virtual std::unique_ptr<Source> open_parts(Source& /*encoded*/, size_t /*size*/, const Context&) const {
    return nullptr;
  }

  virtual bool runs_on_any_thread() const { return true; }

  // The byte planes of its result, which a compressor does well to code apart.
  virtual size_t planes() const { return 1; }

  // For a filter of format 2 that may change values. It needs its old result to spare those that stay.
  virtual bool needs_old() const { return false; }
  virtual void encode_over(Bytes in, Bytes /*old*/, Output& out, const Context& context) const {
    encode(in, out, context);
  }
};

// Array to array, on the elements in their stored order. Counts are of decoded elements.
class Filter {
 public:
  // What decoding one element needs.
  enum class Reach { nothing, that_element, whole_chunk };
  // When it may change a value, or refuse one that it has stored before: never; only the first time; or
  // also when decoded values are encoded again, perhaps in other chunks.
  enum class Loss { none, once, each_time };

  Filter(DataType decoded, DataType encoded, Reach needs)
      : decoded_type(std::move(decoded)), encoded_type(std::move(encoded)), reach(needs) {}
  virtual ~Filter() = default;

  // If false, the encoded array has the shape below.
  virtual bool keeps_shape() const { return true; }
  virtual Shape encoded_shape(ShapeView shape) const {
    return {static_cast<int64_t>(encoded_count(element_count(shape)))};
  }
  // Only for a filter that changes nothing but the shape, and so takes any type.
  virtual std::optional<size_t> reshaped_rank() const { return std::nullopt; }
  virtual size_t encoded_count(size_t count) const { return count; }
  virtual size_t decoded_count(Bytes encoded) const { return encoded.size() / encoded_type.size; }

  // Whether it keeps missing values and data apart by itself.
  virtual bool minds_missing_values() const { return false; }

  virtual Loss loss() const { return Loss::once; }

  virtual void encode(const Byte* from, Byte* to, size_t count) const = 0;
  virtual void decode(const Byte* from, Byte* to, size_t count) const = 0;
  // Amends `to`, the encoding of `from`, so that the values which it shares with the
  // encoded chunk `old` stay as they are.
  virtual void keep_unchanged(const Byte* from, const Byte* old, Byte* to, size_t count) const;

  const DataType decoded_type;
  const DataType encoded_type;
  const Reach reach;
};

// Array to array: stored axis i is axis order[i]. No data moves, since selections are permuted instead.
struct Permutation {
  Shape order;
};

// New values for some elements of a chunk.
struct Patch {
  Shape shape;
  Shape extent;  // of the part that lies inside the array
  Selection selection;
  Origin origin;
  std::optional<int64_t> first_open = {};  // along the growing axis: where the open steps begin

  bool covers_all() const { return selection.covers(shape); }
  bool covers_extent() const { return selection.covers(extent); }
};

class Chain;

// Gets the start and the shape of a box.
using VisitBox = FunctionRef<void(Shape, Shape)>;

// Array to bytes.
class Serializer {
 public:
  virtual ~Serializer() = default;

  // Also refuses a shape that the serializer cannot take.
  virtual SizeBound encoded_size(ShapeView shape, size_t max_chunk_bytes) const = 0;

  virtual void read(Source& bytes, ShapeView shape, const Selection& selection, const Target& target,
                    const Context& context) const = 0;
  virtual void encode(Bytes elements, ShapeView shape, Encoded& out, const Context& context) const = 0;

  // What read() asks for first, when it does not need all.
  virtual FirstRead first_read(ShapeView /*shape*/) const { return {}; }

  // Whether it can encode what it has decoded, and then gives the same values again.
  virtual bool repeats_values() const { return true; }
  // Throws if writing a part of a stored chunk would change the rest.
  virtual void check_partial_write() const {}
  // A filter that changes nothing, but refuses the values that the serializer cannot keep. May be null.
  virtual std::unique_ptr<Filter> make_guard() const { return nullptr; }
};

// A serializer whose chunk is made of inner chunks that are coded on their own.
class Container : public Serializer {
 public:
  virtual const Shape& inner_shape() const = 0;
  virtual const Chain& inner_chain() const = 0;

  virtual void visit_stored(Source& bytes, ShapeView shape, const Context& context, VisitBox visit) const = 0;

  // As Chain::write(). Inner chunks that the patch does not touch are copied as stored bytes.
  virtual bool write(const Patch& patch, Source* old, Encoded& out, const Context& context) const = 0;

  // As in Chain.
  virtual bool grows_in_place() const = 0;
  virtual bool write_in_place(const Patch& patch, Source& old, FunctionRef<bool()> may_replace,
                              ShardEdits& out, const Context& context) const = 0;
  virtual bool write_in_parts(const Patch& patch, PartSink sink, const Context& context) const = 0;
  virtual bool write_over_copy(const Patch& patch, Source& old, ShardEdits& out,
                               const Context& context) const = 0;
};

using Codec = std::variant<Permutation, std::unique_ptr<Filter>, std::unique_ptr<Serializer>,
                           std::unique_ptr<BytesCodec>>;
using MakeCodec = Codec(CodecConfig& config, const ChunkInfo& chunk);

// The size of a decoded chunk. Throws Kind::limit past `max_chunk_bytes`.
size_t decoded_chunk_bytes(ShapeView shape, size_t element_bytes, size_t max_chunk_bytes);

}  // namespace zarr::core
