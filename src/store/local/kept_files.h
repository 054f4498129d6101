// The files that a writer edits at every step, kept open, since opening one costs more than the edit.
#pragma once

#include <map>

#include "base/threads/fork_safety.h"
#include "store/local/file.h"

namespace zarr::core {

// Invariant: no kept file is locked, and all of a process together take at most an eighth of its descriptors.
class KeptFiles {
 public:
  struct Kept {
    File file;
    std::pair<uint64_t, uint64_t> inode = {};
    // A forked child shares the file's lock, and would keep it if this process were killed.
    uint64_t forks_before = forks_so_far();
  };

  KeptFiles() = default;
  KeptFiles(const KeptFiles&) = delete;
  KeptFiles& operator=(const KeptFiles&) = delete;
  ~KeptFiles() { close(true); }

  // Its name may lead to another file by now.
  std::optional<Kept> take(const std::string& key);
  // It is closed if there is no room.
  void keep(const std::string& key, Kept kept) noexcept;
  // Closes all, or those that were not used since the last call.
  void close(bool all) noexcept;

 private:
  struct Slot {
    Kept kept;
    bool was_used = true;
  };

  Mutex mutex_;
  std::map<std::string, Slot> slots_;
};

}  // namespace zarr::core
