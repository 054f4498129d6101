// The root's zarr.json, fetched while a bucket is being opened, for the node that is opened next.
#pragma once

#include <chrono>

#include "store/remote/object.h"

namespace zarr::core {

// This saves one round trip of the three that reading a first chunk needs, or of the four for a shard.
// Invariant: it holds at most one answer, which no change by this process has outdated when it is taken.
class EarlyRoot {
 public:
  // A failure leaves it empty: whoever needs the document meets that again, and reports it.
  void fetch(const std::shared_ptr<const Service>& service, const std::string& folder, uint64_t most_bytes);
  // The store is open now, and these are its first entries.
  void start_ageing(std::span<const Entry> entries);

  // Gives the answer at most once, and only while it is fresh. Null inside means that there is no such key.
  std::optional<std::unique_ptr<Object>> take();

 private:
  using Clock = std::chrono::steady_clock;
  struct Answer {
    Stamp stamp;
    std::unique_ptr<Object> object;
  };

  Mutex mutex_;
  std::optional<Answer> answer_;
  Clock::time_point fresh_until_;
};

}  // namespace zarr::core
