// Reading and writing metadata files.
#pragma once

#include "base/json/json.h"
#include "store/store.h"

namespace zarr::core {

// A metadata file, which is always a JSON object.
std::optional<Json> read_metadata_file(Store& store, const std::string& key, size_t* digest = nullptr);
Json parse_metadata_file(Store& store, const std::string& key, Source& value);
// Tells texts apart, but only within one process.
inline size_t digest_of_metadata(std::string_view text) { return std::hash<std::string_view>()(text); }
// False for an empty `text`.
bool has_text(Source& file, std::string_view text);

std::string print_metadata_file(const Json& document);

// Runs edit(document) under the store's guard and stores the result, unless `edit` returns false.
// An absent metadata file is a JSON null.
void edit_metadata_file(Store& store, const std::string& key, Guard guard, FunctionRef<bool(Json&)> edit,
                        const Claim* claim = nullptr);

}  // namespace zarr::core
