// A file that gets its name only once it is whole.
#pragma once

#include <filesystem>
#include <string>

namespace zarrctl::netcdf {

// An empty file beside the target. It is removed unless it was published.
class Draft {
 public:
  explicit Draft(std::string target);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  std::string path() const { return path_.string(); }

  // Without `replace`, a file that has appeared meanwhile stays, and this fails.
  void publish(bool replace);

 private:
  [[noreturn]] void fail(int cause) const;

  std::string name_;
  std::filesystem::path target_;  // where a link leads
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace zarrctl::netcdf
