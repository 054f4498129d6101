// Opens a store by its URL and mode.
#pragma once

#include "base/settings.h"
#include "store/store.h"

namespace zarr::core {

// Those of this build, sorted: the URL schemes, and "zip".
std::vector<std::string> store_kinds();

Mode parse_mode(std::string_view mode);

std::shared_ptr<Store> open_store(const std::string& url, Mode mode, const Settings& settings);

// Empties the store for "w", and checks that it is empty for "w-". open_store() calls this itself.
void apply_mode(Store& store, Mode mode);

}  // namespace zarr::core
