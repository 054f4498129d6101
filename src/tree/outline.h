// Asks about a group at a cost that does not grow with its consolidated metadata.
#pragma once

#include "tree/catalog.h"

namespace zarr::core {

// A likely outline misses another process's change that keeps the file's size and time. So it gives no counts
// or lengths, but a file that was just written need not be read again and again.
enum class Freshness { likely, certain };

// Of a zarr.json or .zmetadata; null if it is absent.
std::shared_ptr<const Outline> read_outline(Store& store, const std::string& key,
                                            Freshness freshness = Freshness::likely);

// Null also if it is damaged, or is another user's secret. Then it misleads none of this user's readers.
std::shared_ptr<const Outline> read_outline_if_readable(Store& store, const std::string& key);

// As Catalog::find_declared(), but without consolidated metadata.
std::optional<NodeRecord> find_outlined(Store& store, const std::string& path,
                                        Freshness freshness = Freshness::likely);

}  // namespace zarr::core
