#include "store/local/disk_sync.h"

#include "base/platform.h"
#include "base/threads/thread.h"
#include "store/local/file.h"
#include "store/local/system_call.h"

namespace zarr::core {

DiskSync::DiskSync(const std::string& path) {
  const auto file = std::make_shared<File>(File::open_if_possible(path));
  const auto sync = [file, state = state_] {
    const bool succeeded =
        file->descriptor() >= 0 && uninterrupted(sync_file_system, file->descriptor()) == 0;
    *file = File();
    const std::lock_guard lock(state->mutex);
    state->outcome = succeeded;
    state->ended.notify_all();
  };
  if (!start_thread(sync)) sync();
}

std::optional<bool> DiskSync::outcome() const {
  const std::lock_guard lock(state_->mutex);
  return state_->outcome;
}

bool DiskSync::wait() const {
  std::unique_lock lock(state_->mutex);
  state_->ended.wait(lock, [&] { return state_->outcome.has_value(); });
  return *state_->outcome;
}

}  // namespace zarr::core
