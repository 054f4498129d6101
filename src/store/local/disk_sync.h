// Sends all that was written to a file system to its disk, while the caller goes on.
#pragma once

#include <condition_variable>
#include <memory>
#include <optional>
#include <string>

namespace zarr::core {

class DiskSync {
 public:
  // Of the file system that holds `path`.
  explicit DiskSync(const std::string& path);

  // Whether all that was written before it began is on the disk. Empty while that is not known.
  std::optional<bool> outcome() const;
  bool wait() const;

 private:
  struct State {
    std::mutex mutex;
    std::condition_variable ended;
    std::optional<bool> outcome;
  };
  const std::shared_ptr<State> state_ = std::make_shared<State>();  // shared with the thread
};

}  // namespace zarr::core
