// The names of the files of a split export, as in "out/{variable}_{year}.nc".
#pragma once

#include <map>

#include "copy/request.h"

namespace zarr::core::netcdf {

class NameTemplate {
 public:
  // What `asked` has and the path lacks goes before the suffix. Throws for a field such as {month}.
  NameTemplate(const std::string& path, FileSplit asked);

  FileSplit split() const { return split_; }
  // No year becomes "fx", as in CMIP.
  std::string path_for(std::string_view variable, std::optional<int32_t> year) const;

 private:
  std::string folder_;  // which exists, and so has no fields
  std::string rest_;
  FileSplit split_;
};

// A word for each variable's path that is safe in a file's name. No two are alike, even where case is
// ignored.
std::map<std::string, std::string> file_words(std::span<const std::string> variables);

}  // namespace zarr::core::netcdf
