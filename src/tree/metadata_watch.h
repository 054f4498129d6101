// Watches an open array by comparing its metadata files with those that its handle was built from.
#pragma once

#include "chunks/array_watch.h"
#include "tree/hierarchy.h"

namespace zarr::core {

// Whether the handle applies the attributes to the values, as a dataset does when it unpacks.
enum class Decoding { none, by_attributes };

// `hierarchy` must outlive the result.
std::shared_ptr<ArrayWatch> watch_metadata(Hierarchy& hierarchy, std::string path,
                                           std::shared_ptr<const NodeRecord> record, Decoding decoding);

}  // namespace zarr::core
