// Freeing a file that was replaced can take longer than writing its successor. That happens when
// the last descriptor is closed, so one is kept across the rename and closed by another thread.
#pragma once

#include <condition_variable>

#include "base/threads/fork_safety.h"
#include "store/local/file.h"

namespace zarr::core {

// Invariant: while a file waits there is a thread to close it, and no thread outlives this object.
class ReplacedFiles {
 public:
  ReplacedFiles() = default;
  ReplacedFiles(const ReplacedFiles&) = delete;
  ReplacedFiles& operator=(const ReplacedFiles&) = delete;
  ~ReplacedFiles() { wait(); }

  // Until all are closed.
  void wait();

  // It is closed at once if several are still taking up the disk.
  void close(File file, uint64_t bytes = UINT64_MAX);

 private:
  struct Closing {
    void serve();

    std::mutex mutex;
    std::condition_variable handed_over;
    std::condition_variable ended;
    std::vector<File> files;
    size_t busy = 0;
    size_t threads = 0;
    size_t waiters = 0;
  };

  PerProcess<Closing> closing_;
};

}  // namespace zarr::core
