// Reads the values of joined netCDF files.
#pragma once

#include <list>

#include "netcdf/deflated_chunks.h"
#include "netcdf/join.h"

namespace zarr::core::netcdf {

// Any number of threads may read. They take turns under the library's lock, which also guards the few files
// that are kept open, but inflate side by side.
class Reader {
 public:
  explicit Reader(const Join& join) : join_(join) {}

  // Reads a box of a variable into the corner of a block of `shape`, and leaves the rest of the block alone.
  // Strings become cells whose text lies in `text`.
  void read(size_t variable, const Box& box, const Shape& shape, Byte* block, Arena& text);

  // Throws unless each file has the same values, for a variable that is not joined. It goes by `chunks`.
  void require_same_everywhere(size_t variable, const Grid& chunks);

 private:
  struct KeptFile {
    explicit KeptFile(const std::string& path) : file(path) {}

    OpenFile file;
    std::map<size_t, std::unique_ptr<DeflatedChunks>> chunks;  // by variable, of those that were looked at
  };

  void read_from(size_t file, size_t variable, const Box& box, Byte* out, Arena& text);
  bool read_deflated(size_t file, size_t variable, Box box, Byte* out);
  // These need the lock.
  void read_stored(size_t file, size_t variable, const Box& box, Byte* out, Arena& text);
  const DeflatedChunks* deflated_chunks(size_t file, size_t variable);
  KeptFile& open(size_t file);

  const Join& join_;
  std::list<KeptFile> open_;  // the last one used comes first
};

}  // namespace zarr::core::netcdf
