#include "chunks/internal/cache.h"

#include "base/key.h"

namespace zarr::core {

std::shared_ptr<Cached> ChunkCache::find(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return nullptr;
  if (!found->second->item->stamp.holds()) {
    remove(found->second);
    return nullptr;
  }
  slots_.splice(slots_.begin(), slots_, found->second);
  return slots_.front().item;
}

void ChunkCache::insert(const std::string& name, std::shared_ptr<Cached> item, size_t bytes) {
  bytes += name.size() + item->version.size() + sizeof(Cached) + 2 * sizeof(Slot);
  Slots added{{name, std::move(item), bytes}};
  const std::lock_guard lock(mutex_);
  if (bytes > capacity_bytes_) return;
  if (const auto found = by_name_.find(name); found != by_name_.end()) remove(found->second);
  while (used_bytes_ + bytes > capacity_bytes_) remove(std::prev(slots_.end()));
  by_name_.emplace(added.front().name, added.begin());
  slots_.splice(slots_.begin(), added);
  used_bytes_ += bytes;
}

void ChunkCache::shrink_to(size_t capacity_bytes) {
  if (capacity_bytes_ <= capacity_bytes) return;
  const std::lock_guard lock(mutex_);
  capacity_bytes_ = capacity_bytes;
  while (used_bytes_ > capacity_bytes_) remove(std::prev(slots_.end()));
}

void ChunkCache::erase(const std::string& name) {
  const std::lock_guard lock(mutex_);
  if (const auto found = by_name_.find(name); found != by_name_.end()) remove(found->second);
}

void ChunkCache::forget(std::string_view folder) {
  const std::string prefix = prefix_of(folder);
  const std::lock_guard lock(mutex_);
  for (auto slot = slots_.begin(); slot != slots_.end();)
    slot = slot->name.starts_with(prefix) ? remove(slot) : std::next(slot);
}

ChunkCache::Slots::iterator ChunkCache::remove(Slots::iterator slot) {
  used_bytes_ -= slot->bytes;
  by_name_.erase(slot->name);
  return slots_.erase(slot);
}

}  // namespace zarr::core
