// Puts units into the cache before they are asked for, on the library's own threads.
#pragma once

#include "chunks/internal/read_habits.h"
#include "chunks/internal/units.h"

namespace zarr::core {

// It reports no failure: a unit that cannot be read is left for the call that wants it. It stops before a
// fork() and at exit(), so that neither meets its threads inside another library.
class ReadAhead {
 public:
  // The cache must outlive it.
  explicit ReadAhead(ChunkCache& cache);
  ~ReadAhead();
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;

  // Queues what the plan foresees after a read of `selection`.
  void start(const ArraySnapshot& array, const Selection& selection, const ReadPlan& plan);
  // Waits if the unit of this name is being read, and leaves it to the caller if that has not begun.
  void await(const std::string& name);
  // Sees that nothing within `folder` that was begun until now reaches the cache.
  void forget(std::string_view folder);
  // Drops all for good, and waits until its threads have left the store.
  void stop() noexcept;
  // The same, but only while `work` runs.
  void pause_for(FunctionRef<void()> work);

  class Queue;

 private:
  ChunkCache& cache_;
  const std::unique_ptr<PerProcess<Queue>> queue_;
};

}  // namespace zarr::core
