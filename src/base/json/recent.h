// JSON texts that were printed lately, with their values. Copying a value is many times cheaper than parsing,
// and each commit reads back what the last one stored.
#pragma once

#include <map>

#include "base/json/json.h"
#include "base/threads/fork_safety.h"

namespace zarr::core {

// Invariant: each value is what parsing its text gives, and the texts together stay within `most_bytes`.
class RecentJson {
 public:
  static constexpr size_t most_bytes = size_t{4} << 20;

  // As Json::parse(), which it calls unless `text` is the one that was last kept under `name`.
  Json parse(const std::string& name, std::string_view text) const;
  void keep(const std::string& name, std::string text, Json value);

 private:
  struct Entry {
    std::string text;
    Json value;
  };

  mutable Mutex mutex_;
  std::map<std::string, std::shared_ptr<const Entry>> entries_;
  size_t bytes_ = 0;
};

}  // namespace zarr::core
