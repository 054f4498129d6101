// zarrctl. The build asks it for its man page and its completion.
#include <cstdio>

#include "cli/manual.h"

int main(int argc, char** argv) {
  using namespace zarrctl;
  const Program program = zarrctl_program();
  const std::string_view only = argc == 2 ? argv[1] : "";
  if (only != "--man-page" && only != "--bash-completion") return run_program(program, argc, argv);
  const std::string text = only == "--man-page" ? man_page(program) : bash_completion(program);
  return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0 ? 0 : exit_failure;
}
