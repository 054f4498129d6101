// A file that gets its name only once it is whole.
#pragma once

#include "store/local/file.h"

namespace zarr::core::netcdf {

// An empty file beside the target, for libnetcdf to open by its path. It is removed unless it was published.
class Draft {
 public:
  explicit Draft(std::string target);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const std::string& path() const { return path_; }

  // Without `replace`, a file that has appeared meanwhile stays, and this fails.
  void publish(bool replace);

 private:
  [[noreturn]] void fail(int cause) const;

  std::string name_;
  std::string target_;  // where a link leads
  std::string path_;
  File file_;
};

}  // namespace zarr::core::netcdf
