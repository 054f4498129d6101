// libnetcdf, loaded on first use, and its files.
#pragma once

#include <netcdf.h>

#include "base/shape.h"

// A function of libnetcdf, as in NETCDF(nc_close)(id). Each call holds the library's lock.
#define NETCDF(name)                                                                                \
  ([] {                                                                                             \
    static const auto function = reinterpret_cast<decltype(&::name)>(netcdf::find_function(#name)); \
    return netcdf::with_lock(function);                                                             \
  }())

namespace zarr::core::netcdf {

void* find_function(const char* name);
// Null if neither libnetcdf nor a library that it uses has it.
void* find_optional_function(const char* name);

// Has find_function() use the libnetcdf with this handle. False if it uses another one already.
bool adopt_library(void* library);

// libnetcdf is not thread-safe, and the host may use it too. So this keeps out our other threads and fork(),
// and has the library's global settings ours only while it lives. A thread may hold several.
class LibraryLock {
 public:
  LibraryLock();
  ~LibraryLock();
  LibraryLock(const LibraryLock&) = delete;
  LibraryLock& operator=(const LibraryLock&) = delete;
};

inline LibraryLock lock_library() { return {}; }

template <class Result, class... Arguments>
auto with_lock(Result (*function)(Arguments...)) {
  return [function](Arguments... arguments) {
    const LibraryLock lock;
    return function(arguments...);
  };
}

// Throws Kind::io with libnetcdf's words for a status, after `what` failed.
void require(int status, const std::string& what);

// Throws Kind::corrupt if a classic file is shorter than its header says, since libnetcdf would read the lost
// values as zeros. Other formats pass.
void require_whole_if_classic(const std::string& path, const std::string& name);

// A file that is open in libnetcdf, from its construction until close() or its destruction.
class OpenFile {
 public:
  enum class Access : uint8_t { read, create, create_in_memory };

  // `name` stands for the file in messages. One to create must exist already, and is overwritten.
  OpenFile(const std::string& path, Access access, std::string name);
  explicit OpenFile(const std::string& path) : OpenFile(path, Access::read, path) {}
  ~OpenFile();
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  int id() const { return id_; }
  // Negative unless HDF5 has the file, and the functions of hdf5.h.
  int64_t hdf5_id() const { return hdf5_id_; }
  const std::string& name() const { return name_; }
  // The ids of the groups of a file that is read: each one, and then all below it.
  const std::vector<int>& groups() const { return groups_; }

  void check(int status) const { require(status, name_); }
  void close();

  // Calls a function such as nc_inq_varids twice: to count the ids in a group, and then to list them.
  template <class Function, class... More>
  std::vector<int> list_ids(Function inquire, int group, More... more) const {
    int count = 0;
    check(inquire(group, &count, nullptr, more...));
    std::vector<int> ids(static_cast<size_t>(count));
    if (count > 0) check(inquire(group, &count, ids.data(), more...));
    return ids;
  }

 private:
  int close_id();

  std::string name_;
  int descriptor_ = -1;
  int id_ = -1;
  int64_t hdf5_id_ = -1;
  bool is_written_ = false;
  std::vector<int> groups_;
};

// Has one number more than the shape, since libnetcdf wants a pointer for a scalar too.
std::vector<size_t> as_sizes(const Shape& shape, size_t last = 0);

// Copies and frees strings that libnetcdf has given.
std::vector<std::string> take_strings(std::vector<char*> strings);

}  // namespace zarr::core::netcdf
