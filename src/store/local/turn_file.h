// Lets processes take turns at a file without locks, through a file beside it that is created exclusively.
#pragma once

#include <string>

namespace zarr::core {

class TurnFile {
 public:
  // Waits for the turn. One that a killed process left is taken over after half a minute.
  explicit TurnFile(const std::string& path);
  ~TurnFile();
  TurnFile(const TurnFile&) = delete;
  TurnFile& operator=(const TurnFile&) = delete;

 private:
  const std::string path_;
};

}  // namespace zarr::core
