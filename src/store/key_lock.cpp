#include "store/key_lock.h"

#include <condition_variable>
#include <unordered_set>

#include "base/threads/fork_safety.h"
#include "base/threads/parallel.h"
#include "store/stamp.h"

namespace zarr::core {
namespace {

struct HeldKeys {
  std::mutex mutex;
  std::condition_variable released;
  std::unordered_set<uint64_t> hashes;
};

constinit Immortal<PerProcess<HeldKeys>> held_keys;

}  // namespace

KeyLock::KeyLock(uint64_t place, std::string_view key) : hash_(hash_key(place, key)) {
  HeldKeys& held = held_keys.value.get();
  const Waiting waiting;
  std::unique_lock lock(held.mutex);
  held.released.wait(lock, [&] { return held.hashes.insert(hash_).second; });
}

KeyLock::~KeyLock() {
  HeldKeys& held = held_keys.value.get();
  const std::lock_guard lock(held.mutex);
  held.hashes.erase(hash_);
  held.released.notify_all();
}

}  // namespace zarr::core
