// Attributes that a run has changed since they were declared, such as a count of its restarts. Resuming with
// the same schema must not set them back. A group has the record, under the name of each variable or "".
#pragma once

#include "base/json/json.h"

namespace zarr::core {

// Records the first value of each attribute that `after` has changed or lost.
void note_overwritten(Json& record, std::string_view name, const Json& before, const Json& after);
// Whether there is any.
bool overwrites(const Json& before, const Json& after);

// Takes such first values out of `declared`. Any other value ends the attribute's record.
void spare_overwritten(Json& record, std::string_view name, Json& declared);

}  // namespace zarr::core
