// A store's keys as its user sees them: with what was pending for them stored first.
#pragma once

#include "tree/hierarchy.h"

namespace zarr::core {

// Gives room for a value of that size. It is asked again if the key is replaced meanwhile.
using Allocate = FunctionRef<MutableBytes(size_t)>;

// These throw Kind::invalid_argument for a key that could leave the store. Nothing is put under a
// reserved name, except a metadata file.
void get_key(Hierarchy& hierarchy, const std::string& key, Allocate allocate);
void put_key(Hierarchy& hierarchy, const std::string& key, Bytes value);
void erase_key(Hierarchy& hierarchy, const std::string& key);

// At any depth, and sorted.
std::vector<std::string> keys_below(Hierarchy& hierarchy, const std::string& folder);

}  // namespace zarr::core
