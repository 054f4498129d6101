// Reads the values of joined netCDF files.
#pragma once

#include <list>

#include "netcdf/box.h"
#include "netcdf/join.h"

namespace zarrctl::netcdf {

// Only a few files are open at a time. Any number of threads may read; they take turns.
class Reader {
 public:
  explicit Reader(Join join) : join_(std::move(join)) {}

  const Join& join() const { return join_; }

  // `box` may pass the variable's end, where `out` is left alone.
  void read(size_t variable, const Box& box, char* out);
  Words read_strings(size_t variable, const Box& box);

  // Throws Failure unless each file has the same values, for a variable that is not joined.
  void require_same_everywhere(size_t variable, const Shape& chunks);

 private:
  // Of one file, by its own positions.
  struct Piece {
    size_t file;
    Box in_file;
    Box in_whole;
  };

  std::vector<Piece> pieces_of(size_t variable, const Box& box) const;
  void read_stored(size_t variable, size_t file, const Box& box, void* out);
  void read_values(size_t variable, size_t file, const Box& box, char* out);
  Words read_texts(size_t variable, size_t file, const Box& box);
  const File& open(size_t file);

  Join join_;
  std::list<File> open_;  // the last one used comes first
};

}  // namespace zarrctl::netcdf
