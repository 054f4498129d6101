// The small values that an appender has just put, so that its next update need not fetch them first.
#pragma once

#include <map>

#include "base/threads/fork_safety.h"
#include "store/buffer_value.h"

namespace zarr::core {

// Invariant: each value was once stored under its version, and together they stay within `most_bytes`.
class RecentPuts {
 public:
  static constexpr size_t most_bytes = size_t{4} << 20;

  struct Put {
    Buffer bytes;
    std::string version;  // empty if the server did not tell
    std::string marks;

    bool is_in(Value& value) const {
      return !value.has_parts() && as_text(value.whole()) == as_text(bytes.span());
    }
  };

  // Forgets it too, since it is about to be replaced. Null if it is not known.
  std::shared_ptr<const Put> take(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = puts_.extract(key);
    if (!found) return nullptr;
    bytes_ -= found.mapped()->bytes.size();
    return found.mapped();
  }

  void keep(const std::string& key, Pieces pieces, std::string version, std::string marks) {
    if (total_bytes(pieces) > most_bytes / 2) return;
    const auto put =
        std::make_shared<const Put>(Put{join_pieces(pieces), std::move(version), std::move(marks)});
    const std::lock_guard lock(mutex_);
    if (bytes_ + put->bytes.size() > most_bytes) {
      puts_.clear();
      bytes_ = 0;
    }
    if (puts_.try_emplace(key, put).second) bytes_ += put->bytes.size();
  }

 private:
  Mutex mutex_;
  std::map<std::string, std::shared_ptr<const Put>> puts_;
  size_t bytes_ = 0;
};

}  // namespace zarr::core
