// Opens the stores that a command line names, with its options.
#pragma once

#include "cli/command.h"
#include "tree/hierarchy.h"

namespace zarrctl {

namespace core = zarr::core;

// Of a command with two stores: the first or the second.
enum class Side { source, target };

// From --option, and from --source-option or --target-option.
core::OptionList option_list(const Arguments& arguments, Side side = Side::source);

// Opens `arguments.store`. A command that writes must flush the result.
std::shared_ptr<core::Hierarchy> open_hierarchy(const Arguments& arguments,
                                                core::Mode mode = core::Mode::read, Side side = Side::source);

}  // namespace zarrctl
