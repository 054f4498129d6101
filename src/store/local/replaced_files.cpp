#include "store/local/replaced_files.h"

#include "base/threads/thread.h"

namespace zarr::core {

void ReplacedFiles::wait() {
  Closing* const closing = closing_.find();
  if (closing == nullptr) return;
  std::unique_lock lock(closing->mutex);
  closing->ended.wait(lock, [&] { return closing->count == 0; });
}

void ReplacedFiles::close(File file) {
  constexpr size_t most_files = 8;
  try {
    if (file.descriptor() < 0) return;
    Closing& closing = closing_.get();
    const auto shared = std::make_shared<File>(std::move(file));
    const auto close_it = [&closing, shared] {
      *shared = File();
      const std::lock_guard lock(closing.mutex);
      --closing.count;
      closing.ended.notify_all();
    };
    const std::lock_guard lock(closing.mutex);
    if (closing.count < most_files && start_thread(close_it)) ++closing.count;
  } catch (const std::exception&) {
    // The file is closed here instead, and the write that replaced it has succeeded.
  }
}

}  // namespace zarr::core
