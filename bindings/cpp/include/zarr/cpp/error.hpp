// Failures, as exceptions.
#ifndef ZARR_CPP_ERROR_HPP
#define ZARR_CPP_ERROR_HPP

#include <stdexcept>
#include <string>

#include "zarr.h"

namespace zarr {

// One kind for each thing that a caller might do about a failure. Later releases may add kinds.
enum class ErrorKind : zarr_status {
  invalid_argument = ZARR_INVALID_ARGUMENT,  // the call is wrong; nothing was changed
  not_found = ZARR_NOT_FOUND,                // no such store, node, key, chunk, label or attribute
  exists = ZARR_EXISTS,                      // something is in the way
  wrong_kind = ZARR_WRONG_KIND,              // the node or attribute is there, but of another kind
  read_only = ZARR_READ_ONLY,
  denied = ZARR_DENIED,
  io = ZARR_IO,  // the store failed; trying again may help
  corrupt = ZARR_CORRUPT,
  unsupported = ZARR_UNSUPPORTED,
  out_of_range = ZARR_OUT_OF_RANGE,  // a value does not fit the type it must become
  limit = ZARR_LIMIT,
  no_memory = ZARR_NO_MEMORY,
  cancelled = ZARR_CANCELLED,
  internal = ZARR_INTERNAL,
};

// The name of a kind in the C API, such as "ZARR_NOT_FOUND".
inline std::string to_string(ErrorKind kind) { return zarr_status_name(static_cast<zarr_status>(kind)); }

// Visible, so that it can be caught outside the shared library that threw it.
class ZARR_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

// Throws if a call of the C API failed. It serves code that uses c_handle().
inline void check(zarr_status status) {
  if (status != ZARR_OK) throw Error(static_cast<ErrorKind>(status), zarr_last_error());
}

namespace detail {

[[noreturn]] inline void refuse(const std::string& why) { throw Error(ErrorKind::invalid_argument, why); }

}  // namespace detail
}  // namespace zarr

#endif
