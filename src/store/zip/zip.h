// A zip archive as a store.
#pragma once

#include <functional>

#include "base/settings.h"
#include "store/store.h"

namespace zarr::core {

// Writes gather in a spool file. A flush writes a new archive beside the old one and renames it, so
// a killed writer leaves the old content.
std::shared_ptr<Store> open_zip(const std::string& path, Mode mode, const Settings& settings);

// An archive that is only read, through ranges. `open_archive` returns null if it does not exist.
using OpenArchive = std::function<std::unique_ptr<Value>()>;
std::shared_ptr<Store> open_remote_zip(const std::string& name, size_t requests_in_flight,
                                       const OpenArchive& open_archive);

}  // namespace zarr::core
