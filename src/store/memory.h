// A store in memory.
#pragma once

#include "store/store.h"

namespace zarr::core {

// Stores of one `name` share their keys while any is open. The empty name is shared with none.
std::shared_ptr<Store> open_memory(const std::string& name, Mode mode);

// An empty one for a trial, whose errors name the store that it stands in for.
std::shared_ptr<Store> open_memory_in_place_of(const std::string& name);

}  // namespace zarr::core
