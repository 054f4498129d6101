// A tool with commands: picks one, and turns failures into a message and an exit status.
#pragma once

#include "cli/command.h"

namespace zarrctl {

struct Program {
  const char* name;
  const char* operands;  // of most commands
  const char* about;
  std::vector<Command> commands;
  bool speaks = true;  // false for all but one of several processes: no help, version or usage errors
};

// These two are made from the table of commands.
std::string man_page(const Program& program);
std::string bash_completion(const Program& program);

// All of main(). It throws nothing, and closes standard output.
int run_program(const Program& program, int argc, char** argv);

}  // namespace zarrctl
