#include "codec/shard_growth.h"

#include <algorithm>

#include "base/error.h"

namespace zarr::core {
namespace {

// New chunks, one after the other from `start` to `end`.
struct Placement {
  Placement(std::span<const NewChunk> chunks, uint64_t offset, TwinGuard twins) : start(offset), end(offset) {
    for (const NewChunk& chunk : chunks) {
      Stored& stored = entries.emplace_back();
      if (chunk.pieces.empty()) continue;
      stored = {end, total_bytes(chunk.pieces)};
      while (twins.has_twin(stored)) ++stored.offset;
      twins.add(stored);
      end = stored.end();
    }
  }

  uint64_t start;
  uint64_t end;
  std::vector<Stored> entries;
};

// The chunks' bytes, and then their entries.
void add_edits(std::span<const NewChunk> chunks, const Placement& placement, ShardEdits& out) {
  uint64_t offset = placement.start;
  Edit data{offset, {}};
  std::vector<Edit> entries;
  Byte* entry = out.arena.allocate(chunks.size() * shard_entry_bytes).data();
  std::optional<size_t> next_place;
  for (size_t i = 0; i < chunks.size(); ++i) {
    const NewChunk& chunk = chunks[i];
    const Stored stored = placement.entries[i];
    if (!stored.exists() && !chunk.before.exists()) continue;
    if (stored.exists()) {
      add_gap(stored.offset - offset, data.pieces);
      offset = stored.end();
    }
    data.pieces.insert(data.pieces.end(), chunk.pieces.begin(), chunk.pieces.end());
    store(entry, stored.offset);
    store(entry + sizeof(uint64_t), stored.bytes);
    if (next_place != chunk.place) entries.push_back({chunk.place * shard_entry_bytes, {}});
    entries.back().pieces.emplace_back(entry, shard_entry_bytes);
    entry += shard_entry_bytes;
    next_place = chunk.place + 1;
  }
  if (!data.pieces.empty()) out.edits.push_back(std::move(data));
  out.edits.insert(out.edits.end(), entries.begin(), entries.end());
}

// Where the last of the other chunks ends. That lies past the end of a shard that was cut short, and new
// bytes must not pass for the lost ones.
uint64_t end_of_others(Source& shard, size_t places, std::span<const NewChunk> chunks) {
  constexpr uint64_t most_lost_bytes = uint64_t{16} << 30;
  std::vector<Stored> entries = read_shard_entries(shard, 0, places);
  for (const NewChunk& chunk : chunks) entries[chunk.place] = {};
  uint64_t end = places * shard_entry_bytes;
  for (const Stored entry : entries) {
    if (entry.exists() && entry.lies_within(shard.size() + most_lost_bytes)) end = std::max(end, entry.end());
  }
  return end;
}

}  // namespace

std::vector<Stored> read_shard_entries(Source& shard, size_t first, size_t count) {
  static_assert(sizeof(Stored) == shard_entry_bytes);
  if (shard.size() < (first + count) * shard_entry_bytes)
    throw Error(Kind::corrupt, "the shard's stored size of ", shard.size(),
                " bytes cannot hold its chunk index");
  std::vector<Stored> entries(count);
  shard.read(first * shard_entry_bytes, {reinterpret_cast<Byte*>(entries.data()), count * shard_entry_bytes});
  return entries;
}

bool would_waste_room(Source& shard, size_t places, std::span<const NewChunk> chunks) {
  uint64_t replaced = 0;
  for (const NewChunk& chunk : chunks)
    replaced += chunk.before.lies_within(shard.size()) ? chunk.before.bytes : 0;
  if (replaced == 0) return false;
  uint64_t used = places * shard_entry_bytes;
  for (const Stored entry : read_shard_entries(shard, 0, places))
    used += entry.lies_within(shard.size()) ? entry.bytes : 0;
  return shard.size() + replaced > used + used / 3;
}

void plan_shard_edits(Source& shard, size_t places, std::vector<Stored> neighbours,
                      std::span<const NewChunk> chunks, OldBytes old_bytes, ShardEdits& out) {
  uint64_t bytes = 0;
  for (const NewChunk& chunk : chunks) bytes += total_bytes(chunk.pieces);
  out.stores_all =
      std::none_of(chunks.begin(), chunks.end(), [](const NewChunk& chunk) { return chunk.pieces.empty(); });
  const bool replaces =
      std::any_of(chunks.begin(), chunks.end(), [](const NewChunk& chunk) { return chunk.before.exists(); });
  std::erase_if(neighbours, [](Stored entry) { return !entry.exists(); });
  TwinGuard twins(std::move(neighbours));
  if (old_bytes == OldBytes::kept || (bytes > 0 && !replaces))
    return add_edits(chunks, {chunks, shard.size(), std::move(twins)}, out);

  // So that no dead bytes pile up, the chunks go where the others end. Their old bytes may lie there, and
  // must stay whole until the entries point elsewhere.
  const uint64_t end = end_of_others(shard, places, chunks);
  const Placement last(chunks, end, twins);
  const bool takes_detour = bytes > 0 && end < shard.size();
  if (takes_detour) add_edits(chunks, {chunks, std::max(shard.size(), last.end), twins}, out);
  add_edits(chunks, last, out);
  if (takes_detour || last.end != shard.size()) out.new_size = last.end;
}

}  // namespace zarr::core
