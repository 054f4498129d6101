// The one rule for what may be deleted: only what is part of a Zarr hierarchy.
//
// That is metadata files, the chunk keys of an array (in any spelling, and also past its shape), and files
// that nobody would miss: libzarr's own, other writers' temporary files, and file managers' litter. Chunk
// keys without metadata count too, if something shows that an array lay there. A link is removed and never
// followed, so it is not in the way. A separate store in the folder is no part of the hierarchy.
#pragma once

#include "store/store.h"

namespace zarr::core {

// Whether a folder that holds this belongs to Zarr.
bool marks_zarr(const Entry& entry);

// Whether erase_folder() would delete nothing else, at any depth.
bool holds_only_zarr(Store& store, const std::string& folder);
// Throws Kind::exists unless it does, and lists what is in the way. `was_interrupted` says that a copy above
// the folder was cut short, so that chunks may well lack their metadata.
void require_only_zarr(Store& store, const std::string& folder, bool was_interrupted = false);

// Erases a folder that has passed the check. What a kill leaves of it passes the check again.
void erase_checked_folder(Store& store, const std::string& folder);

// As `"a", "b" and 7 more`. It needs only the first few of the `count` names.
std::string list_names(std::vector<std::string> names, size_t count);
std::string list_names(const std::vector<Entry>& entries);

}  // namespace zarr::core
