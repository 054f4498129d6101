// Opens a store by its URL and mode.
#pragma once

#include "base/settings.h"
#include "store/store.h"

namespace zarr::core {

// Those of this build, sorted: the URL schemes, and "zip".
std::vector<std::string> store_kinds();

// Empty unless the URL names a folder or file. A leading "~" becomes the home folder.
std::optional<std::string> local_path(const std::string& url);

// By its name, or by its first bytes, as for the .ozx of OME-Zarr.
bool is_zip(const std::string& path);

Mode parse_mode(std::string_view mode);

std::shared_ptr<Store> open_store(const std::string& url, Mode mode, const Settings& settings);

// Whether a folder that holds this belongs to Zarr, and so may be replaced.
bool marks_zarr(const Entry& entry);

// Throws Kind::exists unless "w" or "w-" may take the store. Returns what "w" would erase.
std::vector<Entry> check_mode(Store& store, Mode mode);

// Empties the store for "w", and checks that it is empty for "w-". open_store() calls this itself.
void apply_mode(Store& store, Mode mode);

}  // namespace zarr::core
