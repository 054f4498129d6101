// The options of "copy", which zarrctl and zarrctl-mpi share.
#pragma once

#include "cli/stores.h"
#include "copy/request.h"

namespace zarrctl {

std::vector<Option> copy_options();

// A copy from `source` to the store that the last operand names, with all the options.
CopyRequest copy_request(const Arguments& arguments, std::shared_ptr<Hierarchy> source);

// Prints the plan for --dry-run, and otherwise copies with a progress bar. Of several workers only the leader
// shows either.
void plan_or_copy(CopyRequest request, const Arguments& arguments, Output& out);

}  // namespace zarrctl
