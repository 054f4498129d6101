// Makes one header of those of several files, and works out where the values of each variable come from.
#pragma once

#include "cf/encoding.h"
#include "netcdf/file_order.h"
#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// A variable in one file.
struct Part {
  size_t group = 0;
  int id = 0;
  size_t chunk_bytes = 0;                    // 0 for strings
  std::shared_ptr<const Encoding> encoding;  // shared among files that agree, since there may be thousands
  std::vector<size_t> unlimited_axes = {};   // besides the first axis
  bool has_added_axis = false;
  std::string unwritten = {};  // the element for what was never written, where libnetcdf gives none
};

struct Sources {
  std::vector<Part> parts;         // one for each file, unless the variable has a fault
  std::optional<size_t> axis;      // along which the files join; without one each must hold the same
  std::string along;               // the path of that dimension
  std::optional<Encoding> common;  // if the values are converted
  bool is_grid_mapping = false;    // so its values mean nothing
};

struct Join {
  FileOrder files;
  Header header = {};                 // of the result. Attributes are the earliest file's
  std::vector<Sources> sources = {};  // for each variable of the header
};

// What concerns only one variable becomes that variable's fault. One file is open at a time.
Join join_files(FileOrder files, bool unpack);

}  // namespace zarr::core::netcdf
