#include "store/local/turn_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "base/threads/parallel.h"
#include "store/local/file.h"
#include "store/local/folder.h"
#include "store/local/system_call.h"

namespace zarr::core {

TurnFile::TurnFile(const std::string& path)
    : path_(concat(parent_of(path), '/', temporary_prefix, "turn-", name_of(path))) {
  using std::chrono::steady_clock;
  std::optional<FileInfo> seen;
  steady_clock::time_point seen_since;
  for (int tries = 1;; ++tries) {
    const File file(uninterrupted(::open, path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file.descriptor() >= 0) return;
    if (errno == ENOENT && tries < 100) {
      make_folders(std::string(parent_of(path_)), false);
      continue;
    }
    if (errno != EEXIST) fail_system(errno, "create the file that marks this writer's turn");
    if (const auto now = file_info(path_); now != std::exchange(seen, now)) seen_since = steady_clock::now();
    if (seen && steady_clock::now() - seen_since > std::chrono::seconds(30)) remove_file(path_);
    const Waiting waiting;
    std::this_thread::sleep_for(std::chrono::microseconds(100) * std::min(tries, 100));
  }
}

TurnFile::~TurnFile() {
  // One that stays would hold up the next write.
  if (uninterrupted(unlink, path_.c_str()) != 0 && errno != ENOENT) uninterrupted(unlink, path_.c_str());
}

}  // namespace zarr::core
