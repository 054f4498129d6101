// Asks about a group at a cost that does not grow with its consolidated metadata.
#pragma once

#include "tree/catalog.h"

namespace zarr::core {

// Of a zarr.json or .zmetadata; null if it is absent. It misses another process's change that keeps the
// file's size and time, so take no counts or lengths from it.
std::shared_ptr<const Outline> read_outline(Store& store, const std::string& key);

// Null also if it is damaged, or is another user's secret. Then it misleads none of this user's readers.
std::shared_ptr<const Outline> read_outline_if_readable(Store& store, const std::string& key);

// As Catalog::find_declared(), with the same reservation, and without consolidated metadata.
std::optional<NodeRecord> find_outlined(Store& store, const std::string& path);

}  // namespace zarr::core
