// Opens a store that lies across a network.
#pragma once

#include "base/settings.h"
#include "store/store.h"

namespace zarr::core {

// `scheme` is that of `url` in lower case: s3, gs, az, http or https.
std::shared_ptr<Store> open_remote(const std::string& scheme, const std::string& url, Mode mode,
                                   const Settings& settings);

}  // namespace zarr::core
