// What seldom changes in the metadata files of a store's groups, which consolidated metadata can make large.
#pragma once

#include <map>
#include <set>

#include "base/json/json.h"
#include "base/threads/fork_safety.h"
#include "store/stamp.h"

namespace zarr::core {

struct Outline {
  bool lists(std::string_view path) const { return listed && listed->contains(path); }

  Json document;  // without consolidated metadata
  // The nodes of its consolidated metadata, if it has any, with the groups that lead to them.
  std::optional<std::set<std::string, std::less<>>> listed;
};

// By key. Any number of threads may use it.
class KeptOutlines {
 public:
  struct Kept {
    Stamp stamp;
    std::string version;
    bool is_certain;  // that no other content has this version
    std::shared_ptr<const Outline> outline;
  };

  // Empty if this process has changed the key since.
  std::optional<Kept> find(const std::string& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = all_.find(key);
    return found != all_.end() && found->second.stamp.holds() ? std::optional(found->second) : std::nullopt;
  }

  void keep(const std::string& key, Kept kept) {
    const std::lock_guard lock(mutex_);
    if (all_.size() >= most_kept) all_.clear();
    all_.insert_or_assign(key, std::move(kept));
  }

 private:
  static constexpr size_t most_kept = 64;

  mutable Mutex mutex_;
  std::map<std::string, Kept> all_;
};

}  // namespace zarr::core
