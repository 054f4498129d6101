// A copy of a part that is named by its labels.
#pragma once

#include "copy/nodes.h"

namespace zarr::core {

// Turns a request with `select` into one without, by reading the source's coordinates. Whatever takes a
// request calls this first. A dimension that is one stretch of positions in all groups becomes a `region`.
// The others go to `cuts`, which find_copied_nodes() applies: read a node's values through its `source` and
// its `offset`, and both are honoured. Throws Kind::invalid_argument.
void resolve_selection(CopyRequest& request);

// As copied_array() and copied_group(), with the request's `cuts`. The first fills in the node's `array`, and
// may replace its `source` by a view.
void plan_cut_array(const CopyRequest& request, const NodeRecord& record, ArrayRole role, CopiedNode& node);
NodeRecord copied_cut_group(const CopyRequest& request, const std::string& path, const NodeRecord& record);

}  // namespace zarr::core
