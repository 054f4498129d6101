// A folder of a bucket as a store.
#pragma once

#include "store/remote/service.h"

namespace zarr::core {

std::shared_ptr<Store> open_bucket_store(std::string name, std::shared_ptr<const Bucket> bucket,
                                         std::string folder, Mode mode, const Settings& settings,
                                         uint64_t most_bytes);

}  // namespace zarr::core
