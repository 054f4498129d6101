// zarrctl, with the table of its commands. The build asks it for its man page and its completion.
#include <cstdio>

#include "cli/program.h"

int main(int argc, char** argv) {
  using namespace zarrctl;
  const Program program{
      "zarrctl",
      "STORE [NODE]",
      "Looks into, copies, edits and checks Zarr v2 and v3 stores. STORE is a folder, a .zip file or a URL.\n"
      "NODE is the path of an array or group in it, and by default the root.",
      {info_command(), tree_command(), cat_command(), attrs_command(), chunk_command(), consolidate_command(),
       copy_command(), resample_command(), verify_command(), diff_command(), stats_command(), tune_command(),
       plot_command(), move_command(), delete_command(), run_command()}};
  const std::string_view only = argc == 2 ? argv[1] : "";
  if (only != "--man-page" && only != "--bash-completion") return run_program(program, argc, argv);
  const std::string text = only == "--man-page" ? man_page(program) : bash_completion(program);
  return std::fputs(text.c_str(), stdout) >= 0 && std::fflush(stdout) == 0 ? 0 : exit_failure;
}
