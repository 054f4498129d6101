// What one read or write of an array needs on every thread that works on it.
#pragma once

#include <functional>

#include "node/array.h"

namespace zarr::core {

// Told how many of how many stored chunks are done. It throws to cancel.
using Progress = std::function<void(int64_t, int64_t)>;

class ChunkWork {
 public:
  // Throws Kind::unsupported if the array has an unknown codec.
  ChunkWork(Array& worked_on, std::shared_ptr<const Layout> current);

  std::string key_of(ShapeView index) const;

  // Another process may have deleted the array, or its folder may be unmounted. On a slow store that
  // is not worth a request.
  void check_array_exists() const;

  // Runs task(0) ... task(count - 1) in parallel. `progress` may be empty, and runs on this thread.
  void for_each(size_t count, const Progress& progress, FunctionRef<void(size_t)> task);

  Array& array;
  Store& store;
  const std::shared_ptr<const Layout> layout;
  const Chain& chain;
  const KeyStyle key_style;
  Team team;
  Context context;
};

}  // namespace zarr::core
