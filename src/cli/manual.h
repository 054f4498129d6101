// The man page and the shell's completion, made from a program's table of commands.
#pragma once

#include "cli/program.h"

namespace zarrctl {

std::string man_page(const Program& program);

std::string bash_completion(const Program& program);

}  // namespace zarrctl
