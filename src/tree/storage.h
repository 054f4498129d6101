// How much of an array is stored.
#pragma once

#include "tree/array.h"

namespace zarr::core {

struct Storage {
  int64_t chunks = 0;
  int64_t bytes = 0;
};

// Lists the array's keys, and throws Kind::unsupported if its store cannot. Sizes may cost a request for
// each chunk, so `bytes` stays 0 unless `with_sizes`.
Storage measure_storage(Array& array, bool with_sizes = true);

}  // namespace zarr::core
