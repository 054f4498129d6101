// The chunks of a deflated variable, as its file stores them. libnetcdf codes chunks under its lock, with
// zlib. Here only moving them needs the lock, so all threads can code at once, and with faster coders.
#pragma once

#include "codec/output.h"
#include "index/box.h"
#include "netcdf/hdf5.h"
#include "netcdf/library.h"

namespace zarr::core::netcdf {

// Any thread may use it, without the lock. Elements lie in C order.
struct ChunkCoding {
  bool operator==(const ChunkCoding&) const = default;

  size_t chunk_bytes() const { return byte_count(chunk_shape, fill.size()); }
  // Whether it is all of one chunk that lies within the variable.
  bool is_one_chunk(const Box& box) const;

  // Of the elements of such a box.
  void deflate(Bytes elements, const Shape& count, Output& out) const;

  // fetch(start) gives the stored chunk that starts there. Returns false, perhaps with `out` changed, if the
  // box leaves the variable or a chunk is empty or unsound.
  bool inflate(const Box& box, FunctionRef<Buffer(const Shape&)> fetch, Byte* out) const;

  Shape shape;  // in this file, where a variable may be shorter than an unlimited dimension
  Shape chunk_shape;
  std::string fill;  // one element
  bool shuffles = false;
  int level = 0;
};

// Needs the library's lock, and must end before its file is closed.
class DeflatedChunks {
 public:
  // Null for all but the usual: numbers of `width` bytes as this machine has them, in chunks that are not
  // tiny, with deflate and perhaps the shuffle as their only filters.
  static std::unique_ptr<DeflatedChunks> open(const OpenFile& file, int group, int variable, size_t width);

  explicit DeflatedChunks(Hdf5::Id dataset) : dataset_(dataset) {}

  const ChunkCoding& coding() const { return coding_; }

  // Empty if the chunk is absent, has skipped a filter or cannot be read.
  Buffer read(const Shape& start) const;
  // Returns libnetcdf's status.
  int write(const Shape& start, Bytes stored) const;

 private:
  Hdf5Object dataset_;
  ChunkCoding coding_;
};

}  // namespace zarr::core::netcdf
