#include "store/stamp.h"

#include <array>

#include "base/key.h"

namespace zarr::core {
namespace {

// Metadata files count apart, so that writing chunks never makes a handle read its metadata again.
using Counters = std::array<std::atomic<uint64_t>, 8192>;
Counters document_counters;
Counters other_counters;
std::atomic<uint64_t> wide_changes;

uint64_t fnv1a(uint64_t hash, std::string_view text) {
  for (const char letter : text) hash = (hash ^ static_cast<uint8_t>(letter)) * 0x100000001b3;
  return hash;
}

std::atomic<uint64_t>& counter_of(uint64_t place, std::string_view key) {
  Counters& counters = is_metadata_file_name(name_of(key)) ? document_counters : other_counters;
  const uint64_t hash = hash_key(place, key);
  return counters[(hash ^ (hash >> 32)) % counters.size()];
}

}  // namespace

uint64_t hash_place(std::string_view identity) { return fnv1a(fnv1a(0xcbf29ce484222325, identity), "/"); }

uint64_t hash_key(uint64_t place, std::string_view key) { return fnv1a(place, key); }

Stamp::Stamp(uint64_t place, std::string_view key)
    : counter_(&counter_of(place, key)), seen_(*counter_ + wide_changes) {}

bool Stamp::holds() const { return *counter_ + wide_changes == seen_; }

void Stamp::record_change(uint64_t place, std::string_view key) { ++counter_of(place, key); }

void Stamp::record_wide_change() { ++wide_changes; }

}  // namespace zarr::core
