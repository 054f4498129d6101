// What the copies into nodes that are there have in common: skipping, appending and updating.
#pragma once

#include "copy/nodes.h"
#include "dataset/variable_set.h"

namespace zarr::core {

// The arrays among `nodes`, cut to the region and with the attributes that they get in the copy.
VariableSet variables_among(const CopyRequest& request, const std::vector<CopiedNode>& nodes);

// Whether the options ask for the layout that `there` has. A whole axis is no wish along `growing`, since its
// length changes.
bool has_wanted_layout(const CopyRequest& request, const VariablePart& there, bool is_coordinate,
                       std::string_view growing = "");

// Its chunks, shards and codecs.
std::string layout_text(const Layout& layout);

// Tells the request's progress, and names the source if that cancels.
Progress progress_of(const CopyRequest& request);

}  // namespace zarr::core
