// Where the parts of chunks gather, so that each chunk is encoded once.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <string>

#include "base/threads/fork_safety.h"
#include "codec/codec.h"

namespace zarr::core {

class ChunkWork;
class Hierarchy;

// It stores only the elements that were written, so other writers of the same chunk lose nothing. A
// chunk that cannot be stored stays, for the next try.
class WriteBuffer {
 public:
  explicit WriteBuffer(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  // Keeps the patch or, if that is of no use, stores it.
  void write(ChunkWork& work, const std::string& key, const Patch& patch);
  // Returns false, and does nothing, unless a part of the chunk is here.
  bool read(ChunkWork& work, const std::string& key, const Selection& selection, const Target& target);

  // These two concern the keys within `folder`.
  void flush(Hierarchy& hierarchy, std::string_view folder);
  void discard(Hierarchy& hierarchy, std::string_view folder);

 private:
  // Whoever uses one holds its key's lock.
  class Gathered;
  struct Slot {
    std::string key;
    std::shared_ptr<Gathered> chunk;
    size_t bytes;
  };
  struct Slots {
    Mutex mutex;
    std::list<Slot> by_age;  // the least recently written first
    std::map<std::string_view, std::list<Slot>::iterator> by_key;
    size_t used_bytes = 0;
  };

  bool write_if_room(ChunkWork& work, const std::string& key, const Patch& patch);
  void store_and_remove(const std::string& key, Team& team);
  std::shared_ptr<Gathered> find(const std::string& key, bool renew = false);
  bool insert_if_room(Slot slot);
  void remove(const std::string& key);
  std::optional<std::string> oldest_key();
  std::vector<std::string> keys_within(std::string_view folder, size_t& largest_bytes);

  const size_t capacity_bytes_;
  PerProcess<Slots> slots_;  // a forked child must not store what its parent will
};

}  // namespace zarr::core
