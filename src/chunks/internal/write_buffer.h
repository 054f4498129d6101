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
class Store;

// It stores only the elements that were written, so other writers of the same chunk lose nothing.
//
// Invariant: it holds at most its capacity, and a chunk leaves it only once it is stored, overwritten or
// discarded. So a chunk that cannot be stored stays for the next try.
class WriteBuffer {
 public:
  explicit WriteBuffer(size_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  // Keeps the patch or, if that is of no use, stores it.
  void write(const ChunkWork& work, const std::string& key, const Patch& patch);
  // Returns false, and does nothing, unless a part of the chunk is here.
  bool read(const ChunkWork& work, const std::string& key, const Selection& selection, const Target& target);

  // These two concern the keys within `folder`.
  void flush(const Store& store, std::string_view folder);
  void discard(const Store& store, std::string_view folder);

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

  bool write_if_it_fits(const ChunkWork& work, const std::string& key, const Patch& patch);
  void store_and_remove(const std::string& key, Team& team);
  std::shared_ptr<Gathered> find(const std::string& key, bool renew = false);
  bool insert_if_it_fits(Slot slot);
  void remove(const std::string& key);
  std::optional<std::string> oldest_key();
  std::vector<Slot> slots_within(std::string_view folder);

  const size_t capacity_bytes_;
  PerProcess<Slots> slots_;  // a forked child must not store what its parent will
};

}  // namespace zarr::core
