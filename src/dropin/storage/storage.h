// A store as one open netCDF file: its header, and the values of its variables.
#pragma once

#include <mutex>

#include "netcdf/mapping/model.h"

namespace zarr::core::dropin {

// Along each dimension of a variable. The strides are positive.
struct Slab {
  // Just past the last position.
  int64_t end(size_t axis) const { return start[axis] + (count[axis] - 1) * stride[axis] + 1; }

  Shape start;
  Shape count;
  Shape stride;
};

// It checks none of netCDF's rules, and throws Error for what the store refuses. A variable is named by its
// place in the header.
//
// Invariant: a read sees all earlier writes, and other processes see them after the next sync() at the
// latest.
class Storage {
 public:
  enum class Access { read, write, create, create_new };

  // A new one has a header with only the root. Throws Kind::exists for create_new, and Kind::not_found.
  static std::unique_ptr<Storage> open(const std::string& url, Access access);
  // Stores nothing.
  virtual ~Storage() = default;

  // Needed for the header and for all below, since a commit that was put off runs on another thread.
  virtual std::unique_lock<std::mutex> lock() = 0;

  // The caller adds to its lists, renames, and changes attributes, and then calls note_definitions(). It
  // never changes the type, dimensions, chunks or filters of a variable once values were read or written, or
  // sync() was called, since its definition. The lengths of unlimited dimensions are this object's to change.
  virtual netcdf::Header& header() = 0;
  virtual void note_definitions() = 0;

  // The values have the variable's type, and are in C order. A slab holds at least one, and lies within the
  // dimensions, except that a write lengthens the unlimited ones. A write may commit the records before it.
  virtual void write(size_t variable, const Slab& slab, Bytes values) = 0;
  virtual void write_strings(size_t variable, const Slab& slab, std::span<const std::string> values) = 0;
  virtual void read(size_t variable, const Slab& slab, MutableBytes values) = 0;
  virtual std::vector<std::string> read_strings(size_t variable, const Slab& slab) = 0;

  // Commits definitions and values. With Access::read it looks for the records that others have added.
  virtual void sync() = 0;
  // These two end its use, even if they throw. The second deletes the store.
  virtual void close() = 0;
  virtual void discard() = 0;
};

}  // namespace zarr::core::dropin
