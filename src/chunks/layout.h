// All that follows from an array's metadata: its grid and its codecs. It never changes.
#pragma once

#include <optional>

#include "codec/chain.h"
#include "index/box.h"
#include "metadata/array_metadata.h"

namespace zarr::core {

class Layout {
 public:
  // An unknown codec is no error here, but in chain().
  Layout(ArrayMetadata description, size_t max_chunk_bytes, Strictness strictness = Strictness::stored);

  // Cheap, since the codecs are shared.
  Layout(const Layout& like, Shape shape);

  // Throws Kind::unsupported, naming the codec.
  const Chain& chain() const;
  bool has_chain() const { return chain_ != nullptr; }
  bool runs_on_any_thread() const { return !chain_ || chain_->runs_on_any_thread(); }
  bool cannot_store_fill() const { return chain_ && !chain_->stores_fill(); }
  // In the strict form, if the codecs are known.
  const std::vector<CodecSpec>& codecs() const { return chain_ ? chain_->strict_specs() : metadata.codecs; }

  Bounds bounds() const { return {metadata.shape, metadata.dimension_names}; }
  // The lengths of the stored chunks, with `varying` for an axis whose chunks differ.
  Shape stored_shape(int64_t varying) const;
  // Of the innermost chunks; empty without shards.
  std::optional<Shape> inner_shape() const;

  // Whether it has shards whose chunks can be read alone.
  bool has_inner_chunks() const { return chain_ && chain_->reads_inner_chunks_alone(); }
  // The longest stored chunk along each axis.
  Shape largest_shape() const;
  // A unit is what is decoded on its own: such an inner chunk, or else a stored chunk.
  Shape largest_unit() const { return has_inner_chunks() ? *inner_shape() : largest_shape(); }
  Grid unit_grid() const { return has_inner_chunks() ? Grid::regular(*inner_shape()) : grid; }

  // The part of a stored chunk that lies inside the array.
  Box box_of_chunk(ShapeView index) const {
    return {grid.chunk_start(index), grid.chunk_extent(index, metadata.shape)};
  }
  // Throws Kind::invalid_argument unless `index` is a chunk of the grid.
  void check_index(ShapeView index) const;
  Shape index_of_key(std::string_view key) const;

  const ArrayMetadata metadata;
  const Grid grid;
  const Element fill;
  const size_t largest_chunk_bytes;  // of a stored chunk, decoded
  const size_t fingerprint;          // differs between layouts that decode the same bytes differently

 private:
  std::shared_ptr<const Chain> chain_;
  std::optional<Error> no_chain_;
};

}  // namespace zarr::core
