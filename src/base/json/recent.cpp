#include "base/json/recent.h"

namespace zarr::core {

Json RecentJson::parse(const std::string& name, std::string_view text) const {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(name);
  const auto entry = found != entries_.end() ? found->second : nullptr;
  lock.unlock();
  return entry && entry->text == text ? entry->value : Json::parse(text);
}

void RecentJson::keep(const std::string& name, std::string text, Json value) {
  if (text.size() > most_bytes) return;
  const auto entry = std::make_shared<const Entry>(Entry{std::move(text), std::move(value)});
  const std::lock_guard lock(mutex_);
  if (const auto old = entries_.extract(name)) bytes_ -= old.mapped()->text.size();
  if (bytes_ + entry->text.size() > most_bytes) {
    entries_.clear();
    bytes_ = 0;
  }
  entries_.emplace(name, entry);
  bytes_ += entry->text.size();
}

}  // namespace zarr::core
