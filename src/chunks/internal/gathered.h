// The elements that were written to one chunk, or to one inner chunk's steps of a growing shard.
#pragma once

#include "chunks/internal/chunk_work.h"
#include "index/coverage.h"

namespace zarr::core {

// Invariant: `elements_` holds the latest value of each element that `written_` marks.
class Gathered {
 public:
  struct Place {
    std::string key;
    Shape stored_shape;
    Shape stored_extent;
    std::optional<int64_t> first_open = {};  // as in Patch
    std::optional<int64_t> first_step = {};  // within the shard; empty for a whole chunk

    std::string name() const { return first_step ? concat(key, '/', *first_step) : key; }
  };

  // All patches and selections are counted from the place's own start.
  Gathered(ArraySnapshot array, Place place, const Patch& first);

  static size_t bytes_for(const ChunkWork& work, const Patch& patch);
  // The same patch, counted from the start of the stored chunk.
  static Patch in_stored_chunk(const ArraySnapshot& array, const Place& place, Patch patch);

  const ArraySnapshot& array() const { return array_; }
  // For a part of a shard. The selection is counted from the shard's start.
  bool has_steps_of(const Selection& selection) const {
    const Axis& steps = selection.axes[*array_.growing_axis];
    const int64_t end = *place_.first_step + shape_[*array_.growing_axis];
    return steps.count_below(end) > steps.count_below(*place_.first_step);
  }
  // False if another process has replaced the array.
  bool belongs_to(const ChunkWork& work) const {
    return array_.layout->fingerprint == work.layout.fingerprint;
  }
  bool holds_strings() const { return array_.layout->metadata.type.is_variable(); }
  // Also if its strings have used up the room that bytes_for() gives them.
  bool is_full() const;

  void add(const ChunkWork& work, const Place& place, const Patch& patch);
  // Not for a part, nor for strings.
  void read(const ChunkWork& work, const Selection& selection, const Target& target);
  void store(Team& team);

 private:
  void fill_gaps(const ChunkWork& work, const Selection& box, Value* stored);

  ArraySnapshot array_;
  Place place_;
  const size_t element_bytes_;
  const Shape shape_;
  Shape extent_;
  Buffer elements_;
  Arena text_;  // of strings
  Coverage written_;
};

}  // namespace zarr::core
