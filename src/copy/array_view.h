// A part of an array as an array of its own, for jobs that go chunk by chunk.
#pragma once

#include "copy/cuts.h"

namespace zarr::core {

// Its chunks are uncompressed, and are read from the origin on demand. They end where the origin's do, so
// that each of those is decoded once. One that would come from an absent chunk is absent.
class ArrayView {
 public:
  // Dimensions that are not in `cut` are taken whole. The origin's store must outlive this.
  ArrayView(ArraySnapshot origin, const Json& attributes, const Cut& cut);
  ~ArrayView();

  // Valid while this object lives.
  const ArraySnapshot& snapshot() const { return snapshot_; }
  const ArraySnapshot& origin() const;

  // The smallest that holds all the values of a box of the view.
  Box box_in_origin(Box box) const;
  // It differs between views of one array that have other values.
  std::string positions_text() const;

 private:
  class ViewStore;

  std::unique_ptr<ViewStore> store_;
  std::unique_ptr<ChunkIO> io_;
  ArraySnapshot snapshot_;
};

}  // namespace zarr::core
