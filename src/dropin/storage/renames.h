// Moves the nodes that a program has renamed.
#pragma once

#include "dropin/storage/file_in_store.h"

namespace zarr::core::dropin {

bool has_renamed_nodes(const FileInStore& file);

// No records may be open, and no write may wait.
void move_renamed_nodes(FileInStore& file);

}  // namespace zarr::core::dropin
