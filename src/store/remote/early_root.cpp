#include "store/remote/early_root.h"

#include <algorithm>

namespace zarr::core {
namespace {

// Enough for a program's next call, which so counts as part of the opening.
constexpr std::chrono::milliseconds shelf_life(2);
// An answer that waited longer for the listing is asked for again.
constexpr std::chrono::milliseconds oldest(500);

}  // namespace

void EarlyRoot::fetch(const std::shared_ptr<const Service>& service, const std::string& folder,
                      uint64_t most_bytes) {
  const Stamp stamp(hash_place(join_key(service->identity(), folder)), v3_metadata_file);
  try {
    answer_ = {stamp, Object::open(service, join_key(folder, v3_metadata_file), {.exact = true}, most_bytes)};
    fresh_until_ = Clock::now() + oldest;
  } catch (const Error&) {
    answer_.reset();
  }
}

void EarlyRoot::start_ageing(std::span<const Entry> entries) {
  // Then the next request is for .zmetadata, which shows whether the store is still in format 2.
  const bool is_v2 =
      answer_ && !answer_->object && std::any_of(entries.begin(), entries.end(), [](const Entry& entry) {
        return name_of(entry.name) == v2_consolidated_file;
      });
  if (!is_v2) fresh_until_ = std::min(fresh_until_, Clock::now() + shelf_life);
}

std::optional<std::unique_ptr<Object>> EarlyRoot::take() {
  const std::lock_guard lock(mutex_);
  auto answer = std::exchange(answer_, std::nullopt);
  if (!answer || !answer->stamp.holds() || Clock::now() > fresh_until_) return std::nullopt;
  return std::move(answer->object);
}

}  // namespace zarr::core
