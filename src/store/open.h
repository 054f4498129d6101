// Opens a store by its URL and mode.
#pragma once

#include "base/settings.h"
#include "store/deletion.h"

namespace zarr::core {

// Mode "w" calls it once it has found something that it may delete. If it throws, nothing is deleted.
using BeforeEmptying = void (*)(Store&);

// Those of this build, sorted: the URL schemes, "zip" and "netcdf".
std::vector<std::string> store_kinds();

// Empty unless the URL names a folder or file. A leading "~" becomes the home folder.
std::optional<std::string> local_path(const std::string& url);

// By its name, or by its first bytes, as for the .ozx of OME-Zarr.
bool is_zip(const std::string& path);

// By its first bytes.
bool is_netcdf(const std::string& path);

Mode parse_mode(std::string_view mode);

std::shared_ptr<Store> open_store(const std::string& url, Mode mode, const Settings& settings,
                                  BeforeEmptying before = nullptr);

// Throws Kind::exists unless "w" or "w-" may take the store. Returns what "w" would erase.
std::vector<Entry> check_mode(Store& store, Mode mode);

// Empties the store for "w", and checks that it is empty for "w-". open_store() calls this itself.
void apply_mode(Store& store, Mode mode, BeforeEmptying before = nullptr);

}  // namespace zarr::core
