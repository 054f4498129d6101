// Applying a patch to a chunk in the store.
#pragma once

#include "chunks/internal/chunk_work.h"

namespace zarr::core {

// Takes the store's guard unless the patch replaces the whole chunk.
void store_patch(ChunkWork& work, const std::string& key, const Patch& patch);

// Ignores what is stored.
void replace_chunk(ChunkWork& work, const std::string& key, const Patch& patch);

// Under the store's guard, runs prepare(the old value, or null) and then, if it returns true, applies
// the patch.
void update_chunk(ChunkWork& work, const std::string& key, const Patch& patch,
                  FunctionRef<bool(Value*)> prepare);

}  // namespace zarr::core
