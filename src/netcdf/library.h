// libnetcdf, loaded on first use, and its files.
#pragma once

#include <netcdf.h>

#include <mutex>

#include "cli/handles.h"

// A function of libnetcdf, as in NETCDF(nc_close)(id).
#define NETCDF(name)                                                                                \
  ([] {                                                                                             \
    static const auto function = reinterpret_cast<decltype(&::name)>(netcdf::find_function(#name)); \
    return function;                                                                                \
  }())

namespace zarrctl::netcdf {

void* find_function(const char* name);

// libnetcdf is not thread-safe. Whatever may run during a copy holds this while it calls.
std::unique_lock<std::mutex> lock_library();

// Throws a Failure with libnetcdf's words for a status, after `what` failed.
void require(int status, const std::string& what);

class File {
 public:
  enum class Access : uint8_t { read, create, rehearse };

  // `name` stands for the file in messages. One to create must exist already, and is overwritten. A
  // rehearsal is created in memory.
  File(const std::string& path, Access access, std::string name);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  int id() const { return id_; }
  const std::string& name() const { return name_; }
  // Of a file that is read: the root, and each group after its parent.
  const std::vector<int>& groups() const { return groups_; }

  void check(int status) const { require(status, name_); }
  void close();

 private:
  std::string name_;
  int descriptor_ = -1;
  int id_ = -1;
  std::vector<int> groups_;
};

// Calls a function that counts ids, and then lists them.
template <class List>
std::vector<int> listed_ids(const File& file, List list) {
  int count = 0;
  file.check(list(&count, nullptr));
  std::vector<int> ids(static_cast<size_t>(count));
  if (count > 0) file.check(list(&count, ids.data()));
  return ids;
}

// Never empty, since libnetcdf wants a pointer for a scalar too.
std::vector<size_t> as_sizes(const Shape& shape);

}  // namespace zarrctl::netcdf
