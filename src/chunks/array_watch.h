// Notices that another process has deleted, moved, replaced or shrunk an open array.
#pragma once

#include "base/error.h"
#include "base/function_ref.h"
#include "base/json/json.h"
#include "base/shape.h"

namespace zarr::core {

// The array that a handle knows is no longer there. No later try can succeed.
class ArrayGone : public Error {
 public:
  explicit ArrayGone(std::string_view cause) : Error(Kind::not_found, cause) {}
};

// Any number of threads may use it. The layer that knows metadata files implements it.
class ArrayWatch {
 public:
  // Why a check is made, which tells how long the last one still counts.
  enum class Occasion {
    read,   // chunks were read
    write,  // a write begins, or a read has met an absent or damaged chunk
    chunk,  // one chunk is about to be stored
  };

  virtual ~ArrayWatch() = default;

  // Whether check() would ask the store.
  virtual bool is_due(Occasion occasion) const = 0;
  // Throws ArrayGone.
  virtual void check(Occasion occasion) = 0;
  // Throws ArrayGone if the last check found the array cut short of end(), the shape that a call needs.
  virtual void require_room(FunctionRef<Shape()> end) = 0;
  // The length to which the last check found an axis cut, or else the highest number.
  virtual int64_t room_along(size_t axis) const = 0;

  // For the one who changes its length: with the metadata that it found, and with the text that it stored.
  virtual void require_same(const Json& document) const = 0;
  virtual void note_length(std::string_view text, size_t axis, int64_t length) = 0;
};

}  // namespace zarr::core
