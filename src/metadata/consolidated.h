// Consolidated metadata: the documents of all nodes below a group, in one.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/json/json.h"

namespace zarr::core {

// By their keys from the group, such as "atm/tas/zarr.json", in either format.
using MetadataFiles = std::map<std::string, Json>;

// `holder` is the .zmetadata of format 2, or the group's zarr.json. Empty if it holds none.
std::optional<MetadataFiles> parse_consolidated(const Json& holder, int format);

// Metadata files of the other format are left out.
void print_consolidated(const MetadataFiles& documents, int format, Json& holder);

// Of a group of format 3.
Json without_consolidated(Json document);

}  // namespace zarr::core
