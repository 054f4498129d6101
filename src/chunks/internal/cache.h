// The cache of decoded chunks and shard indexes. The least recently used make room.
#pragma once

#include <chrono>
#include <list>
#include <memory>
#include <string>
#include <unordered_map>

#include "base/memory/buffer.h"
#include "codec/context.h"
#include "store/stamp.h"

namespace zarr::core {

// So long may the reader of a remote store lag behind another process.
constexpr std::chrono::seconds longest_lag(1);

struct Cached {
  using Clock = std::chrono::steady_clock;

  explicit Cached(Stamp taken) : stamp(taken) {}
  ~Cached();
  Cached(const Cached&) = delete;
  Cached& operator=(const Cached&) = delete;

  size_t bytes() const { return elements.size() + text.held_bytes(); }
  // Whether both are surely from one version of their key.
  bool has_version_of(const Cached& other) const {
    return version == other.version && (!version.empty() || opened_at == other.opened_at);
  }

  Stamp stamp;      // of the stored key, from before it was read
  Buffer elements;  // empty if the chunk is not stored
  Arena text;       // of string elements
  ShardIndexSlot shard_index;
  bool has_made_room = false;  // for another item

  std::string version;  // of the stored key; empty if the store cannot vouch for one
  Clock::time_point opened_at;
  std::atomic<Clock::time_point> checked_at;  // Then or later the key had that version.
  std::atomic<bool> is_trusted{false};        // It is served without a look at the store.
};

// Invariant: it holds at most its capacity, and never gives out what this process has written over since.
class ChunkCache {
 public:
  explicit ChunkCache(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  size_t capacity_bytes() const { return capacity_bytes_; }
  void shrink_to(size_t capacity_bytes);
  // Leaves the capacity as it is. Returns the bytes that stay.
  size_t trim_to(size_t bytes);

  // Null if absent, or if this process has written the key since.
  std::shared_ptr<Cached> find(const std::string& name);
  void insert(const std::string& name, std::shared_ptr<Cached> item, size_t bytes);
  // Memory for a new item, if possible that of one which must go. Fresh pages cost as much as a fast codec.
  Buffer make_room(size_t bytes);
  // Lets it be the next to go, even while there is room.
  void retire(const std::string& name);
  void forget_names(std::string_view prefix);

 private:
  struct Slot {
    std::string name;
    std::shared_ptr<Cached> item;
    size_t bytes;
    bool is_retired = false;
  };
  using Slots = std::list<Slot>;

  Slots::iterator remove(Slots::iterator slot);

  std::atomic<size_t> capacity_bytes_;
  Mutex mutex_;
  Slots slots_;  // the most recent first
  std::unordered_map<std::string_view, Slots::iterator> by_name_;
  size_t used_bytes_ = 0;
};

}  // namespace zarr::core
