#include "chunks/layout.h"

#include <algorithm>

#include "metadata/element_json.h"
#include "metadata/missing_value.h"
#include "metadata/type_names.h"

namespace zarr::core {
namespace {

ArrayMetadata with_shape(ArrayMetadata metadata, Shape shape) {
  metadata.shape = std::move(shape);
  return metadata;
}

Shape largest_chunk(const ArrayMetadata& metadata) {
  Shape shape;
  for (const ChunkEdges& edges : metadata.edges) {
    shape.push_back(std::max_element(edges.begin(), edges.end(), [](const EdgeRun& a, const EdgeRun& b) {
                      return a.length < b.length;
                    })->length);
  }
  return shape;
}

// In format 2 the fill value is the missing value, but not zarr-python's default of 0 in an array without
// dimensions, which xarray cannot open.
std::vector<std::string> guarded_values(const ArrayMetadata& metadata) {
  std::vector<std::string> missing = metadata.missing;
  if (metadata.format == 2 && !masks_fill_value(metadata, Json()) && !missing.empty() &&
      metadata.fill == zero_element(metadata.type))
    missing.erase(missing.begin());
  return missing;
}

}  // namespace

Layout::Layout(ArrayMetadata description, size_t max_chunk_bytes, Strictness strictness)
    : metadata(std::move(description)),
      grid(metadata.edges),
      fill(metadata.type, metadata.absent_element()),
      largest_chunk_bytes(in_context(
          "the chunk shape", [&] { return byte_count(largest_chunk(metadata), metadata.type.size); })),
      fingerprint(std::hash<std::string>()(concat(print_v2_type(metadata.type).compact(),
                                                  print_codec_list(metadata.codecs).compact(),
                                                  largest_chunk(metadata), metadata.fill.value_or("")))) {
  try {
    chain_ = std::make_shared<const Chain>(
        metadata.codecs, ChunkInfo{metadata.type, fill, metadata.rank(), strictness, guarded_values(metadata),
                                   metadata.valid});
  } catch (const Error& error) {
    if (error.kind() != Kind::unsupported || strictness == Strictness::builder) throw;
    no_chain_ = error;
    return;
  }
  // Limits concern the largest chunk. Whether inner chunks divide a shard concerns each axis alone.
  const Shape largest = largest_chunk(metadata);
  chain_->encoded_size(largest, max_chunk_bytes);
  for (size_t axis = 0; axis < metadata.rank(); ++axis) {
    Shape shape = largest;
    for (const EdgeRun& run : metadata.edges[axis]) {
      shape[axis] = run.length;
      if (shape != largest) chain_->encoded_size(shape, max_chunk_bytes);
    }
  }
}

Layout::Layout(const Layout& like, Shape shape)
    : metadata(with_shape(like.metadata, std::move(shape))),
      grid(like.grid),
      fill(like.fill),
      largest_chunk_bytes(like.largest_chunk_bytes),
      fingerprint(like.fingerprint),
      chain_(like.chain_),
      no_chain_(like.no_chain_) {}

const Chain& Layout::chain() const {
  if (!chain_) throw Error(*no_chain_);
  return *chain_;
}

Shape Layout::stored_shape(int64_t varying) const {
  Shape shape;
  for (const ChunkEdges& edges : metadata.edges)
    shape.push_back(edges.size() == 1 ? edges[0].length : varying);
  return shape;
}

Shape Layout::largest_shape() const { return largest_chunk(metadata); }

std::optional<Shape> Layout::inner_shape() const {
  if (chain_) return chain_->inner_shape();
  // With an unknown codec inside the shards, the usual case can still be told.
  if (metadata.codecs.empty() || metadata.codecs[0].name != sharding_name) return std::nullopt;
  Shape shape = parse_field(metadata.codecs[0].configuration, "chunk_shape", parse_shape);
  require_rank(shape.size(), metadata.rank());
  return shape;
}

void Layout::check_index(ShapeView index) const {
  const Shape counts = grid.counts(metadata.shape);
  require_same_rank(index.size(), counts.size());
  for (size_t i = 0; i < index.size(); ++i) {
    if (index[i] < 0 || index[i] >= counts[i])
      throw Error(Kind::invalid_argument, "chunk ", index, " is out of the bounds of a grid of ", counts,
                  " chunks");
  }
}

Shape Layout::index_of_key(std::string_view key) const {
  const auto index = parse_chunk_key(key, metadata.rank());
  if (!index) {
    throw Error(Kind::invalid_argument, quote(key), " is not a chunk's key; this array's first is ",
                quote(print_chunk_key(Shape(metadata.rank()), metadata.keys)));
  }
  check_index(*index);
  return *index;
}

}  // namespace zarr::core
