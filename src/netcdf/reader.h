// Reads the values of joined netCDF files.
#pragma once

#include <list>

#include "index/box.h"
#include "netcdf/join.h"
#include "netcdf/library.h"

namespace zarr::core::netcdf {

// Any number of threads may read. They take turns under the library's lock, which also guards the few files
// that are kept open.
class Reader {
 public:
  explicit Reader(const Join& join) : join_(join) {}

  // Reads a box of a variable into the corner of a block of `shape`, and leaves the rest of the block alone.
  // Strings become cells whose text lies in `text`.
  void read(size_t variable, const Box& box, const Shape& shape, Byte* block, Arena& text);

  // Throws unless each file has the same values, for a variable that is not joined. It goes by `chunks`.
  void require_same_everywhere(size_t variable, const Grid& chunks);

 private:
  void read_from(size_t file, size_t variable, const Box& box, Byte* out, Arena& text);
  void read_stored(size_t file, size_t variable, const Box& box, Byte* out, Arena& text);
  const OpenFile& open(size_t file);

  const Join& join_;
  std::list<OpenFile> open_;  // the last one used comes first
};

}  // namespace zarr::core::netcdf
