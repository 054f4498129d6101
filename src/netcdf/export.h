// A netCDF file as the target store of a copy.
#pragma once

#include <functional>

#include "cli/progress.h"
#include "netcdf/export_variable.h"

namespace zarrctl::netcdf {

struct ExportLayout {
  zarr_store* store;  // the groups and arrays that the copy will make, without values
  std::string label;  // of the source, for messages
  int deflate_level;
  std::function<bool(const std::string& path)> is_sparse;
};

class Export {
 public:
  // Defines all groups, dimensions and variables in `file`.
  Export(const File& file, const ExportLayout& layout);
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;

  // An empty store whose chunks go to the file. Other keys stay in memory. It must not outlive this.
  Store open(zarr_options* options);

  size_t largest_chunk_bytes() const;

  // After the copy, writes what it has left out.
  void finish(ProgressBar& bar);

 private:
  void put(const std::string& key, const void* value, size_t bytes);

  std::string name_;
  std::map<std::string, ExportVariable> variables_;
  std::mutex documents_mutex_;
  std::map<std::string, std::string> documents_;
};

}  // namespace zarrctl::netcdf
