#include "store/local/kept_files.h"

#include <unistd.h>

#include <algorithm>

namespace zarr::core {
namespace {

std::atomic<long> kept_in_process{0};
std::atomic<long> most_kept{-1};

bool take_room() {
  if (most_kept < 0) most_kept = std::clamp(sysconf(_SC_OPEN_MAX) / 8, 0L, 4096L);
  if (++kept_in_process <= most_kept) return true;
  --kept_in_process;
  return false;
}

}  // namespace

std::optional<KeptFiles::Kept> KeptFiles::take(const std::string& key) {
  std::unique_lock lock(mutex_);
  auto slot = slots_.extract(key);
  lock.unlock();
  if (!slot) return std::nullopt;
  --kept_in_process;
  if (slot.mapped().kept.forks_before != forks_so_far()) return std::nullopt;
  return std::move(slot.mapped().kept);
}

void KeptFiles::keep(const std::string& key, Kept kept) noexcept {
  if (!take_room()) return;
  bool is_kept = false;
  try {
    Slot slot{std::move(kept)};
    const std::lock_guard lock(mutex_);
    is_kept = slots_.try_emplace(key, std::move(slot)).second;
  } catch (const std::bad_alloc&) {
    is_kept = false;
  }
  if (!is_kept) --kept_in_process;
}

void KeptFiles::close(bool all) noexcept {
  std::map<std::string, Slot> closed;  // after the lock
  const std::lock_guard lock(mutex_);
  for (auto at = slots_.begin(); at != slots_.end();) {
    const auto slot = at++;
    if (!std::exchange(slot->second.was_used, false) || all) closed.insert(slots_.extract(slot));
  }
  kept_in_process -= std::ssize(closed);
}

}  // namespace zarr::core
