// The codecs of an array or of a shard's inner chunks: from a selection in memory to stored bytes.
#pragma once

#include <optional>

#include "codec/bytes_stack.h"
#include "codec/codec.h"

namespace zarr::core {

class Chain {
 public:
  // Throws Kind::unsupported for an unknown codec, and Kind::corrupt for wrong settings or order.
  Chain(std::vector<CodecSpec> specs, ChunkInfo chunk);

  // The codecs in the form that is written.
  const std::vector<CodecSpec>& strict_specs() const { return specs_; }
  bool runs_on_any_thread() const;
  // If false, what a chunk holds past the array's edge may be another value.
  bool stores_fill() const { return stores_fill_; }

  // Throws Kind::out_of_range for an element that a filter would refuse in any chunk.
  void check_values(Bytes elements) const;
  bool checks_values() const;
  // Also by their neighbours, which check_values() does not see.
  bool may_refuse_values() const;

  // Whether all values that it has decoded would stay as they are if it encoded them again, in any chunks.
  bool repeats_values() const;
  // Whether it would store this element, and give another back.
  bool alters(Bytes element) const;

  // Also refuses a shape that does not suit the codecs, or passes a limit.
  SizeBound encoded_size(ShapeView shape, size_t max_chunk_bytes) const;

  // The shape of the innermost chunks, on the array's own axes. Empty without shards.
  std::optional<Shape> inner_shape() const;
  // Whether an inner chunk can be read without decoding the rest of its shard.
  bool reads_inner_chunks_alone() const;

  FirstRead first_read(ShapeView shape, bool wants_all) const;
  // The least that can be decoded of a chunk, or of such an inner chunk.
  enum class Parts { none, blocks, elements };
  Parts parts() const;

  // Visits the stored inner chunks, or the whole chunk unless reads_inner_chunks_alone().
  void visit_stored(Source& stored, Shape shape, const Context& context, VisitBox visit) const;

  // Decodes no more than the selection needs. For strings, `target` must keep their text.
  void read(Source& stored, ShapeView shape, const Selection& selection, const Target& target,
            const Context& context) const;
  // For a chunk that is not stored.
  void read_absent(const Selection& selection, const Target& target, const Context& context) const;

  // Encodes the chunk `old`, or the fill value if that is null, with the patch applied. Returns
  // false if nothing need be stored, since the result holds only the fill value.
  bool write(const Patch& patch, Source* old, Encoded& out, const Context& context) const;

  // Whether it makes shards in which inner chunks can change alone: the index comes first, and has no
  // checksum.
  bool grows_in_place() const;
  // These two need that. The shape is that of the chunks that the index lists.
  const Shape& shard_chunk_shape() const { return container_->inner_shape(); }
  // As write(), but touches only the patch's inner chunks and their entries. If one of them is stored
  // already, it asks may_replace(), and returns false if that does.
  bool write_in_place(const Patch& patch, Source& old, FunctionRef<bool()> may_replace, ShardEdits& out,
                      const Context& context) const {
    return container_->write_in_place(patch, old, may_replace, out, context);
  }
  // Whether its chunks are shards, with no other codec before or after.
  bool is_bare_shard() const { return container_ != nullptr && steps_.empty() && bytes_.empty(); }
  // That needs it. As write() without an old chunk, but hands the bytes over as they are made.
  bool write_in_parts(const Patch& patch, PartSink sink, const Context& context) const {
    return container_->write_in_parts(patch, sink, context);
  }
  // As write(), but gives the edits that turn a copy of the shard `old` into the new one, so that its other
  // inner chunks need not be read. Returns false where that cannot be done, or would spare little.
  bool write_over_copy(const Patch& patch, Source& old, ShardEdits& out, const Context& context) const {
    return is_bare_shard() && !patch.covers_extent() && container_->write_over_copy(patch, old, out, context);
  }

 private:
  // A permutation if `filter` is null.
  struct Step {
    std::string name;
    Permutation permutation;
    std::unique_ptr<Filter> filter;

    Shape encoded_shape(ShapeView shape) const;
  };

  void add(std::string name, Codec codec, ChunkInfo& chunk);
  void add_reshape(std::string name, std::unique_ptr<Filter> filter, ChunkInfo& chunk);
  void add_serializer(std::string name, std::unique_ptr<Serializer> serializer, ChunkInfo& chunk);
  void run_value_filters(Bytes elements) const;
  Buffer encode_values(Bytes elements) const;
  Buffer decode_values(Bytes codes) const;
  bool loses() const;
  void check_partial_write() const;
  // Leaves out the inner chunks. Two filters that each lose only once may together do so again.
  bool loses_at_most_once() const {
    return losses_.empty() || (losses_.size() == 1 && losses_[0] == Filter::Loss::once);
  }
  // Undoes the permutations.
  Shape on_own_axes(Shape values) const;
  void read_from(size_t step, Source& stored, ShapeView shape, const Selection& selection,
                 const Target& target, const Context& context) const;
  bool write_over(Source* old, Patch patch, Encoded& out, const Context& context) const;
  bool write_elements(size_t step, const Patch& patch, Source* old, Encoded& out,
                      const Context& context) const;
  void encode_from(size_t step, Bytes elements, Shape shape, Source* old, Encoded& out,
                   const Context& context) const;

  DataType type_;
  Element fill_;
  std::vector<Step> steps_;
  std::unique_ptr<Serializer> serializer_;
  const Container* container_ = nullptr;  // the serializer, if it is one
  BytesStack bytes_;
  bool stores_fill_ = true;
  // The leading filters that take one element at a time, and whether no other codec has come yet.
  std::vector<std::pair<std::string, const Filter*>> value_filters_;
  bool sees_values_ = true;
  bool may_refuse_values_ = false;
  std::vector<Filter::Loss> losses_;  // of the filters that have any
  bool loses_by_neighbours_ = false;  // One of those is not among `value_filters_`.
  std::vector<CodecSpec> specs_;
};

[[noreturn]] void fail_missing_chunk();

// From the elements of a small type to its codes.
std::unique_ptr<Filter> make_small_codes(const DataType& type);

// A value that a lossy filter would turn into a missing one, or the reverse, is left as it is where decoding
// changes nothing, and is otherwise refused.
std::unique_ptr<Filter> guard_missing_values(std::unique_ptr<Filter> filter, const ChunkInfo& chunk);
// A value that rounding would carry out of the valid range, or into it, is left as it is.
std::unique_ptr<Filter> guard_valid_range(std::unique_ptr<Filter> filter, const ChunkInfo& chunk);

}  // namespace zarr::core
