// netCDF files as stores, so that an ordinary copy imports or exports them.
#pragma once

#include "copy/request.h"
#include "netcdf/mapping/model.h"

namespace zarr::core::netcdf {

// Gets each note on what does not carry over as it is. A note names its file and its node.
using Notify = std::function<void(const std::string&)>;

struct SourceFiles {
  std::vector<std::string> paths;   // local ones; several are joined
  std::string join_dimension = {};  // if this is empty, they join along their time
  bool unpack = false;              // applies scale_factor and add_offset
  std::string name = {};            // of the store; if this is empty, the first and the last file
};

// Each list has every value once, and so has several only where joined files differ.
struct VariableStorage {
  std::vector<Shape> chunks;         // an empty one for a contiguous variable
  std::vector<std::string> filters;  // such as "shuffle+zlib:level=4"
};

struct FileStorage {
  std::vector<std::string> formats;
  int64_t bytes = 0;
  std::map<std::string, VariableStorage> variables;  // by path
};

// The files have no dimension that is evidently their time, so the caller must name one.
class NoJoinDimension : public Error {
 public:
  using Error::Error;
};

// A read-only, uncompressed hierarchy in format 3, whose chunks are read from the files on demand.
class SourceStore : public Store {
 public:
  using Store::Store;

  // Checks the nodes that a copy from this store would take, and tells their notes. Throws BadVariable for
  // one that cannot be read. Returns the bytes of the largest chunk that libnetcdf must decode for them.
  virtual size_t check_copy(const CopyRequest& request, const Notify& notify) = 0;

  // For CopyRequest::source_version.
  virtual uint64_t version() const = 0;

  // Of one file whose time is a scalar: the same with that time as a dimension. Otherwise null.
  virtual std::shared_ptr<SourceStore> with_time_axis() const = 0;

  // What is true of the files themselves, for people. `path` is that of a node.
  virtual const std::vector<std::string>& paths() const = 0;
  virtual const FileStorage& storage() = 0;
  virtual const Json& attributes_of(const std::string& path) const = 0;
  // Why the variable cannot be read, as far as the headers show; or "".
  virtual std::string fault_of(const std::string& path) const = 0;
};

// Throws if the files cannot be joined at all. What concerns only one variable fails only when that variable
// is checked or read, since it may not be wanted.
std::shared_ptr<SourceStore> open_source(const SourceFiles& files);

struct TargetFile {
  std::string path;
  int deflate_level = 1;    // 0 for no compression
  bool is_dry_run = false;  // the file is defined in memory, and cannot be finished
};

// An empty store whose chunks go to a netCDF-4 file. An unfinished file is removed with the store.
class TargetStore : public Store {
 public:
  using Store::Store;

  virtual size_t largest_chunk_bytes() const = 0;

  // After the copy: writes the absent chunks that would read differently, and gives the file its name.
  virtual void finish(const Progress& progress) = 0;
};

// Defines in a new file all that `request` copies, and changes the request so that it copies there. Throws
// BadVariable for an array that netCDF cannot hold, and Kind::exists if the file to be replaced is no netCDF
// file, or if a copy of a part would cost it other variables.
std::shared_ptr<TargetStore> create_target(const TargetFile& file, CopyRequest& request,
                                           const Notify& notify);

// What a copy must leave of its memory to libnetcdf, which works on one chunk at a time and holds several
// copies of it. Small chunks are lost in the memory that any process needs.
inline size_t library_bytes(size_t chunk_bytes) { return chunk_bytes <= (4 << 20) ? 0 : 4 * chunk_bytes; }
// What each further thread holds while it inflates or deflates one.
inline size_t coding_bytes(size_t chunk_bytes) { return 3 * chunk_bytes; }

}  // namespace zarr::core::netcdf
