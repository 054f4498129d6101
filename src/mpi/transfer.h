// One collective write or read.
#pragma once

#include "mpi/session.h"

namespace zarr::mpi {

// As zarr_array_write_boxes() takes them.
struct Boxes {
  Shape numbers;
  std::vector<void*> buffers;
};

struct Request {
  bool is_read;
  zarr_array* array;
  const Part* part;  // null for nothing
  zarr_dtype memory_type;
  const void* buffer;  // a read writes to it
  size_t bytes;
  bool is_variable = false;
  std::optional<Steps> steps = {};
  // If given, it stores each box, in the array's type, in place of zarr_array_write_boxes().
  std::function<void(const int64_t* start, const int64_t* count, const void* elements, size_t bytes)> store =
      {};
  // For a caller that knows more than the handle: the array's shape, and how to store and fetch boxes.
  std::optional<Shape> shape = {};
  std::function<void(bool stores, int32_t sharers, const Boxes& boxes)> move_boxes = {};
};

// `outcome` holds any failure of this rank in making the request.
void transfer(Session& session, const Request& request, Outcome outcome = {});

// The store and the path, as messages give them.
std::string place_of(zarr_array* array, bool* is_private = nullptr);

}  // namespace zarr::mpi
