// Decoding and storing single chunks: what one call needs on every thread that works on it.
#pragma once

#include "chunks/chunk_io.h"
#include "index/split.h"

namespace zarr::core {

// It never changes, so threads share it.
class ChunkWork {
 public:
  // Both arguments must outlive it. Throws Kind::unsupported if the array has an unknown codec.
  ChunkWork(const ArraySnapshot& worked_on, Team& threads, bool absent_is_fill = false);

  // Runs body(`team`) or, if that is null, body(a team for this call).
  static void in_team(const ArraySnapshot& array, Team* team, Direction direction,
                      FunctionRef<void(Team&)> body);

  // Among the stored chunks. The selection must outlive the result.
  Split split(const Selection& selection) const;
  // Runs task(index, part) in parallel for each chunk of the split.
  void for_each_chunk(const Split& split, const Progress& progress,
                      FunctionRef<void(const Shape&, Selection)> task) const;

  bool is_remote() const { return store.traits().requests_in_flight > 0; }
  // Null if the chunk is absent. Unless `fetched_bytes` is 0, a remote store may fetch so much at once.
  std::unique_ptr<Value> open(const std::string& key, const Shape& shape, bool wants_all,
                              size_t fetched_bytes) const;

  // The patch that writes `part` of a chunk.
  Patch patch_of(const Shape& index, Selection part, const Origin& origin) const;

  // Takes the store's guard unless the patch replaces the whole chunk.
  void store_patch(const std::string& key, const Patch& patch) const;
  // Ignores what is stored.
  void replace_chunk(const std::string& key, const Patch& patch) const;
  // Under the store's guard, runs prepare(the old value, or null) and then, if it returns true, applies
  // the patch.
  void update_chunk(const std::string& key, const Patch& patch, FunctionRef<bool(Value*)> prepare) const;

  // Whether the patch leaves nothing of its chunk that lies, or will lie, inside the array.
  bool is_complete(const Patch& patch) const {
    return patch.selection.covers(array.final_extent(patch.shape, patch.extent));
  }

  bool reaches_open_steps(const Patch& patch) const {
    if (!patch.first_open) return false;
    const Axis& steps = patch.selection.axes[*array.growing_axis];
    return patch.selection.pointwise || steps.count_below(*patch.first_open) < steps.count;
  }
  bool is_in_open_steps(const Patch& patch) const;
  bool grows_in_place() const { return store.traits().is_folder && chain.grows_in_place(); }
  // Whether the patch touches only inner chunks that no reader looks at yet.
  bool may_grow_in_place(const Patch& patch) const;
  // Whether its inner chunks can be stored without the rest of their shard.
  bool may_edit_in_place(const Patch& patch) const {
    return may_grow_in_place(patch) || (array.revises_in_place && grows_in_place());
  }

  const ArraySnapshot& array;
  Store& store;
  const Layout& layout;
  const Chain& chain;
  Team& team;
  const Context context;

 private:
  bool replace_in_parts(const std::string& key, const Patch& patch) const;
  std::optional<int64_t> first_step_of(const Patch& patch) const;
  bool fills_open_steps(const Patch& patch) const;
};

// Whether another thread should compute while this one reads or writes so many bytes. For a small file, the
// handover would cost more than it is likely to save.
inline bool may_wait_for_disk(const Store& store, uint64_t bytes) {
  return store.traits().is_folder && bytes >= 128 << 10;
}

}  // namespace zarr::core
