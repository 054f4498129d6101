// Keeps the other threads of this process from one key. It may be held across I/O.
#pragma once

#include <cstdint>
#include <string_view>

namespace zarr::core {

class KeyLock {
 public:
  KeyLock(uint64_t place, std::string_view key);
  ~KeyLock();
  KeyLock(const KeyLock&) = delete;
  KeyLock& operator=(const KeyLock&) = delete;

 private:
  uint64_t hash_;
};

}  // namespace zarr::core
