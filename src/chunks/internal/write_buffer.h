// Where the parts of chunks gather, so that each chunk is encoded once, and where an open step's chunks wait
// to be encoded side by side.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>

#include "chunks/internal/background.h"
#include "chunks/internal/gathered.h"

namespace zarr::core {

// It stores only the elements that were written, so other writers of the same chunk lose nothing.
//
// Invariant: it holds at most its capacity, and a chunk leaves it only once it is stored, overwritten or
// discarded, or its writer's claim is lost. So a chunk that cannot be stored stays for the next try.
class WriteBuffer {
 public:
  static constexpr size_t default_capacity_bytes = size_t{48} << 20;

  // With 0 it takes only the writes of open steps, which nobody sees before their commit.
  explicit WriteBuffer(size_t asked_bytes);

  // Keeps the patch or, if that is of no use, stores it.
  void write(const ChunkWork& work, const std::string& key, const Patch& patch);
  // Serves the read of a part of a chunk, or has `read_stored` do it.
  void read(const ChunkWork& work, const std::string& key, const Patch& part, const Target& target,
            FunctionRef<void()> read_stored);
  // Has another thread store the full chunks or, if there are many, stores them side by side. The caller must
  // not be in a team's task.
  void store_full_chunks(const Store& store);
  // Until that thread is idle.
  void wait() noexcept;

  // These two concern the keys within `folder`.
  void flush(const Store& store, std::string_view folder);
  void discard(const Store& store, std::string_view folder);

 private:
  // Whoever uses its chunk holds its key's lock.
  struct Slot {
    std::string name;  // the key, and for a part of a growing shard also its first step
    std::string key;
    std::shared_ptr<Gathered> chunk;
    size_t bytes;
    bool is_full = false;
  };
  struct Slots {
    Mutex mutex;
    std::list<Slot> by_age;  // the least recently written first
    std::map<std::string_view, std::list<Slot>::iterator> by_name;
    std::atomic<size_t> used_bytes = 0;
    std::atomic<size_t> full_bytes = 0;
    std::atomic<bool> is_storing_aside = false;
    std::atomic<int> storing_callers = 0;  // to whom the other thread gives way
  };

  bool takes(const ChunkWork& work, const Patch& patch) const;
  void write_steps(const ChunkWork& work, const std::string& key, const Patch& patch);
  void gather(const ChunkWork& work, const Gathered::Place& place, const Patch& patch);
  bool gather_if_it_fits(const ChunkWork& work, const Gathered::Place& place, const Patch& patch);
  void store_directly(const ChunkWork& work, const std::string& key, const Patch& patch);
  void store_all(const Store& store, std::vector<Slot> slots, bool is_aside = false);
  void store_aside(const Store& store);
  std::vector<Slot> full_slots();
  void store_and_remove(const std::string& name, Team& team);

  std::shared_ptr<Gathered> find(const std::string& name, bool renew = false);
  bool insert_if_it_fits(Slot slot);
  void mark_full(const std::string& name);
  void remove(const std::string& name);
  std::optional<Slot> oldest();
  std::vector<Slot> slots_within(std::string_view folder);

  const bool takes_all_;
  const size_t capacity_bytes_;
  Background aside_{1 << 20};
  PerProcess<Slots> slots_;  // a forked child must not store what its parent will
};

}  // namespace zarr::core
