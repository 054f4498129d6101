// The options of "copy", as a description for the library.
#pragma once

#include "cli/handles.h"

namespace zarrctl {

using Copy = std::unique_ptr<zarr_copy, Releaser<zarr_copy_free>>;

std::vector<Option> copy_options();

// A copy of the node --node of `source`, with all options but the target.
Copy describe_copy(const Arguments& arguments, zarr_store* source);

// The node --to of the store that the last operand names.
void set_copy_target(zarr_copy* copy, const Arguments& arguments);

// Prints the plan for --dry-run, and otherwise copies with a progress bar. Without `speaks` it shows neither.
void plan_or_copy(zarr_copy* copy, const Arguments& arguments, Output& out, bool speaks = true);

}  // namespace zarrctl
