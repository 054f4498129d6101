#include "codec/shard_layout.h"

#include <algorithm>
#include <bit>
#include <map>

namespace zarr::core {
namespace {

constexpr auto lies_before = [](Stored a, Stored b) { return a.offset < b.offset; };

// Invariant: the chunks in `placed_` do not overlap, and all lie between `first_` and `end_`.
class Planner {
 public:
  Planner(std::span<const InnerChunk> chunks, uint64_t first, bool avoids_twins, OldBytes old_bytes)
      : chunks_(chunks), first_(first), avoids_twins_(avoids_twins), end_(first) {
    keep_old_offsets(old_bytes);
    find_gaps();
    for (size_t place = 0; place < chunks_.size(); ++place) {
      if (chunks_[place].bytes && !is_placed_[place]) put(place, find_room(place));
    }
    std::sort(placed_.begin(), placed_.end());
  }

  // Offsets and places, in the order of the file.
  const std::vector<std::pair<uint64_t, size_t>>& placed() const { return placed_; }

 private:
  uint64_t size_of(size_t place) const {
    return chunks_[place].is_copied ? chunks_[place].before.bytes : chunks_[place].bytes->size();
  }

  void put(size_t place, uint64_t offset) {
    placed_.emplace_back(offset, place);
    is_placed_[place] = true;
    if (avoids_twins_) twins_.add({offset, size_of(place)});
    end_ = std::max(end_, offset + size_of(place));
  }

  // A changed chunk stays too if its size does. Other writers' chunks may overlap.
  void keep_old_offsets(OldBytes old_bytes) {
    std::vector<std::pair<uint64_t, size_t>> old;
    for (size_t place = 0; place < chunks_.size(); ++place) {
      const InnerChunk& chunk = chunks_[place];
      if (!chunk.before.exists()) continue;
      old_offsets_.push_back(chunk.before.offset);
      if (chunk.is_copied ||
          (old_bytes != OldBytes::dropped && chunk.bytes && chunk.bytes->size() == chunk.before.bytes))
        old.emplace_back(chunk.before.offset, place);
    }
    std::sort(old.begin(), old.end());
    std::sort(old_offsets_.begin(), old_offsets_.end());
    for (const auto& [offset, place] : old) {
      if (offset >= end_) put(place, offset);
    }
  }

  void find_gaps() {
    uint64_t from = first_;
    for (const auto& [offset, place] : placed_) {
      if (offset > from) gaps_.emplace(offset - from, from);
      from = offset + size_of(place);
    }
  }

  uint64_t first_unused(uint64_t offset, uint64_t own, uint64_t bytes) const {
    while ((offset != own && std::binary_search(old_offsets_.begin(), old_offsets_.end(), offset)) ||
           twins_.has_twin({offset, bytes}))
      ++offset;
    return offset;
  }

  uint64_t find_room(size_t place) {
    const uint64_t bytes = size_of(place);
    const uint64_t own = chunks_[place].before.offset;
    for (auto gap = gaps_.lower_bound(bytes); gap != gaps_.end(); ++gap) {
      const auto [size, start] = *gap;
      // An even older version may have had another chunk at the start of any gap.
      const uint64_t offset = first_unused(start == own ? own : start + 1, own, bytes);
      if (offset + bytes > start + size) continue;
      gaps_.erase(gap);
      gaps_.emplace(start + size - offset - bytes, offset + bytes);
      return offset;
    }
    return first_unused(end_, own, bytes);
  }

  const std::span<const InnerChunk> chunks_;
  const uint64_t first_;
  const bool avoids_twins_;
  TwinGuard twins_;
  uint64_t end_;
  std::vector<bool> is_placed_ = std::vector<bool>(chunks_.size());
  std::vector<std::pair<uint64_t, size_t>> placed_;
  std::vector<uint64_t> old_offsets_;
  std::multimap<uint64_t, uint64_t> gaps_;  // offsets, by size
};

}  // namespace

void add_gap(uint64_t bytes, std::vector<Bytes>& pieces) {
  static constexpr Byte zeros[16 << 10] = {};
  for (; bytes > 0; bytes -= pieces.back().size())
    pieces.emplace_back(zeros, std::min<uint64_t>(bytes, sizeof zeros));
}

TwinGuard::TwinGuard(std::vector<Stored> others) : chunks_(std::move(others)) {
  if (!std::is_sorted(chunks_.begin(), chunks_.end(), lies_before))
    std::sort(chunks_.begin(), chunks_.end(), lies_before);
}

bool TwinGuard::has_twin(Stored chunk) const {
  if (chunks_.empty()) return false;
  for (uint64_t bit = std::bit_floor(chunk.offset | chunks_.back().offset); bit != 0; bit /= 2) {
    const Stored flipped{chunk.offset ^ bit, chunk.bytes};
    const auto found = std::lower_bound(chunks_.begin(), chunks_.end(), flipped, lies_before);
    if (found != chunks_.end() && found->offset == flipped.offset && found->bytes == chunk.bytes) return true;
  }
  return false;
}

void TwinGuard::add(Stored chunk) {
  chunks_.insert(std::upper_bound(chunks_.begin(), chunks_.end(), chunk, lies_before), chunk);
}

ShardIndex lay_out_shard(std::span<const InnerChunk> chunks, uint64_t first, bool avoids_twins,
                         OldBytes old_bytes, std::vector<Edit>& edits) {
  ShardIndex index(2 * chunks.size(), Stored::absent);
  const Planner planner(chunks, first, avoids_twins, old_bytes);
  uint64_t end = first;
  for (const auto& [offset, place] : planner.placed()) {
    const InnerChunk& chunk = chunks[place];
    const Stored stored = chunk.is_copied ? chunk.before : Stored{offset, chunk.bytes->size()};
    add_gap(offset - end, edits.back().pieces);
    enter(index, place, stored);
    end = stored.end();
    if (!chunk.is_copied) {
      edits.back().pieces.push_back(*chunk.bytes);
    } else {
      edits.push_back({end, {}});
    }
  }
  return index;
}

}  // namespace zarr::core
