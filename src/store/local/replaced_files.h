// Freeing a file that was replaced can take longer than writing its successor. That happens when
// the last descriptor is closed, so one is kept across the rename and closed by another thread.
#pragma once

#include <condition_variable>

#include "base/threads/fork_safety.h"
#include "store/local/file.h"

namespace zarr::core {

// Invariant: `count` is the number of threads that are closing a file, and none outlives this object.
class ReplacedFiles {
 public:
  ReplacedFiles() = default;
  ReplacedFiles(const ReplacedFiles&) = delete;
  ReplacedFiles& operator=(const ReplacedFiles&) = delete;
  ~ReplacedFiles() { wait(); }

  // Until all are closed.
  void wait();

  // It is closed at once if several are still taking up the disk.
  void close(File file);

 private:
  struct Closing {
    std::mutex mutex;
    std::condition_variable ended;
    size_t count = 0;
  };

  PerProcess<Closing> closing_;
};

}  // namespace zarr::core
