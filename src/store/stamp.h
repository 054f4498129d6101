// Tells cheaply whether this process has changed a key, so that cached chunks and open handles see
// the process's own writes, whichever handle made them.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace zarr::core {

// The hash of a key continues that of its store, so a store opened at a subfolder agrees with its parent.
uint64_t hash_place(std::string_view identity);
uint64_t hash_key(uint64_t place, std::string_view key);

// Take the stamp before reading the key. Keys share counters, so a stamp may expire without cause,
// but never holds after a change.
class Stamp {
 public:
  Stamp(uint64_t place, std::string_view key);

  bool holds() const;

  static void record_change(uint64_t place, std::string_view key);
  // For a change to a whole folder: expires every stamp.
  static void record_wide_change();

 private:
  const std::atomic<uint64_t>* counter_;
  uint64_t seen_;
};

}  // namespace zarr::core
