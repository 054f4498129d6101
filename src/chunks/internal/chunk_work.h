// What one read or write of an array needs on every thread that works on it.
#pragma once

#include <functional>

#include "chunks/array_snapshot.h"
#include "index/query.h"

namespace zarr::core {

// Told how many of how many stored chunks are done. It throws to cancel.
using Progress = std::function<void(int64_t, int64_t)>;

class ChunkWork {
 private:
  std::optional<Team> own_team_;

 public:
  // Works in `outer` if that is not null. Throws Kind::unsupported if the array has an unknown codec.
  explicit ChunkWork(ArraySnapshot worked_on, Direction direction = Direction::write, Team* outer = nullptr);

  // Whether threads other than the caller's may work on the array.
  bool runs_on_any_thread() const { return store.traits().any_thread && chain.runs_on_any_thread(); }

  // Decodes `part` of a stored chunk, which is absent if `value` is null.
  void read(Source* value, ShapeView shape, const Selection& part, const Target& target) const;

  // Runs task(0) ... task(count - 1) in parallel. `progress` may be empty, and runs on this thread.
  void for_each(size_t count, const Progress& progress, FunctionRef<void(size_t)> task);

  const ArraySnapshot array;
  Store& store;
  const std::shared_ptr<const Layout> layout;
  const Chain& chain;
  Team& team;
  Context context;
};

}  // namespace zarr::core
