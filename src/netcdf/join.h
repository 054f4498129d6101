// Works out how netCDF files join along time.
#pragma once

#include "netcdf/encoding.h"

namespace zarrctl::netcdf {

// A variable in one file.
struct Part {
  size_t group = 0;
  int id = 0;
  size_t chunk_bytes = 0;
  std::shared_ptr<const Encoding> encoding;
  std::vector<size_t> unlimited_axes = {};  // besides the first axis
};

struct Sources {
  std::vector<Part> parts;         // one for each file, unless the variable has a fault
  std::optional<size_t> axis;      // along which the files join; without one each must hold the same
  std::optional<Encoding> common;  // if the values are converted
};

struct Join {
  Words paths;                   // in the order of time
  Shape starts;                  // of each file along the joined dimension, and last the whole length
  Header header;                 // of the result. Attributes are the earliest file's
  std::vector<Sources> sources;  // for each variable of the header
};

// An empty `dimension` is guessed. What concerns only one variable becomes that variable's fault, since it
// may not be wanted. One file is open at a time.
Join join_files(const Words& paths, const std::string& dimension, bool unpack);

}  // namespace zarrctl::netcdf
