// The options of "copy", which zarrctl and zarrctl-mpi share.
#pragma once

#include "cli/stores.h"
#include "copy/request.h"

namespace zarrctl {

std::vector<Option> copy_options();

// The store options of the first source, with the further files and how they join.
OptionList source_options(const Arguments& arguments);

// A copy from `source` to the store that the last operand names, with all the options.
CopyRequest copy_request(const Arguments& arguments, std::shared_ptr<Hierarchy> source);

// Prints the plan for --dry-run, and otherwise copies with a progress bar. Of several workers only the leader
// shows either.
void plan_or_copy(CopyRequest request, const Arguments& arguments, Output& out);

}  // namespace zarrctl
