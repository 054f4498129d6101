// Elements of the types datetime64 and timedelta64 as text.
#pragma once

#include "base/elements/data_type.h"
#include "cli/wording.h"

namespace zarrctl {

// ISO 8601, as precise as the unit: "2020-07", "2020-07-01T12:00:00.250". `ticks` must not be NaT.
std::string date_text(int64_t ticks, const DataType& type);

// "90 s". `ticks` must not be NaT.
std::string duration_text(int64_t ticks, const DataType& type);

}  // namespace zarrctl
