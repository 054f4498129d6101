#include "chunks/patch_chunk.h"

namespace zarr::core {

void store_patch(ChunkWork& work, const std::string& key, const Patch& patch) {
  if (patch.covers_all()) return replace_chunk(work, key, patch);
  // Even past the array's edge another writer may have elements, since it may be appending.
  try {
    update_chunk(work, key, patch, [](Value*) { return true; });
  } catch (const Error& error) {
    // Writing a whole array must not need locks.
    if (error.kind() != Kind::unsupported ||
        !patch.selection.covers(work.array.final_extent(patch.shape, patch.extent)))
      throw;
    replace_chunk(work, key, patch);
  }
}

void replace_chunk(ChunkWork& work, const std::string& key, const Patch& patch) {
  Encoded encoded;
  const bool stored = work.store.with_error_context(
      key, [&] { return work.chain.write(patch, nullptr, encoded, work.context); });
  stored ? work.store.put(key, encoded.pieces) : work.store.erase(key);
}

void update_chunk(ChunkWork& work, const std::string& key, const Patch& patch,
                  FunctionRef<bool(Value*)> prepare) {
  std::optional<Encoded> encoded;
  const auto apply = [&](Value* old) -> Change {
    if (!prepare(old)) return {};
    if (!work.chain.write(patch, old, encoded.emplace(), work.context)) {
      if (old == nullptr || work.store.guards_erase()) return {Change::Action::erase};
      // An unguarded deletion could take another writer's elements with it.
      Context keep_fill = work.context;
      keep_fill.store_fill_chunks = true;
      work.chain.write(patch, old, encoded.emplace(), keep_fill);
    }
    return {Change::Action::put, encoded->pieces};
  };
  work.store.update(key, apply, work.array.guard);
}

}  // namespace zarr::core
