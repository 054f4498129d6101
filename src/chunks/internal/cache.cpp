#include "chunks/internal/cache.h"

#include "base/platform.h"

namespace zarr::core {

// The allocator would keep the pages, beyond the cache's bound.
Cached::~Cached() {
  if (has_made_room && elements.size() >= 64 << 10) release_pages(elements.data(), elements.size());
}

std::shared_ptr<Cached> ChunkCache::find(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return nullptr;
  if (!found->second->item->stamp.holds()) {
    remove(found->second);
    return nullptr;
  }
  found->second->is_retired = false;
  slots_.splice(slots_.begin(), slots_, found->second);
  return slots_.front().item;
}

void ChunkCache::insert(const std::string& name, std::shared_ptr<Cached> item, size_t bytes) {
  bytes += name.size() + item->version.size() + sizeof(Cached) + 2 * sizeof(Slot);
  Slots added{{name, std::move(item), bytes}};
  const std::lock_guard lock(mutex_);
  const size_t capacity_bytes = capacity_bytes_;
  if (bytes > capacity_bytes) return;
  if (const auto found = by_name_.find(name); found != by_name_.end()) remove(found->second);
  while (used_bytes_ + bytes > capacity_bytes) remove(std::prev(slots_.end()));
  by_name_.emplace(added.front().name, added.begin());
  slots_.splice(slots_.begin(), added);
  used_bytes_ += bytes;
}

void ChunkCache::shrink_to(size_t capacity_bytes) {
  if (capacity_bytes_ <= capacity_bytes) return;
  capacity_bytes_ = capacity_bytes;
  trim_to(capacity_bytes);
}

size_t ChunkCache::trim_to(size_t bytes) {
  const std::lock_guard lock(mutex_);
  while (used_bytes_ > bytes) remove(std::prev(slots_.end()));
  return used_bytes_;
}

Buffer ChunkCache::make_room(size_t bytes) {
  for (;;) {
    std::unique_lock lock(mutex_);
    if (slots_.empty() || (used_bytes_ + bytes <= capacity_bytes_ && !slots_.back().is_retired)) break;
    const std::shared_ptr<Cached> oldest = slots_.back().item;
    remove(std::prev(slots_.end()));
    lock.unlock();
    // Making a copy also orders the reuse after the reads of former sharers.
    if (oldest->elements.size() == bytes && std::shared_ptr(oldest).use_count() == 2)
      return std::move(oldest->elements);
  }
  return Buffer::exactly(bytes);
}

void ChunkCache::retire(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto found = by_name_.find(name);
  if (found == by_name_.end()) return;
  found->second->is_retired = true;
  slots_.splice(slots_.end(), slots_, found->second);
}

void ChunkCache::forget_names(std::string_view prefix) {
  const std::lock_guard lock(mutex_);
  for (auto slot = slots_.begin(); slot != slots_.end();)
    slot = slot->name.starts_with(prefix) ? remove(slot) : std::next(slot);
}

ChunkCache::Slots::iterator ChunkCache::remove(Slots::iterator slot) {
  slot->item->has_made_room = true;
  used_bytes_ -= slot->bytes;
  by_name_.erase(slot->name);
  return slots_.erase(slot);
}

}  // namespace zarr::core
