// The table of zarrctl's commands, from which come its help, its man page and its completion.
#include "cli/program.h"

namespace zarrctl {

Program zarrctl_program() {
  return {
      "zarrctl",
      "STORE [NODE]",
      "Looks into, copies and checks Zarr v2 and v3 stores. STORE is a folder, a .zip file or a URL.\n"
      "NODE is the path of an array or group in it, and by default the root.",
      {info_command(), tree_command(), cat_command(), attrs_command(), chunk_command(), consolidate_command(),
       copy_command(), verify_command(), diff_command(), stats_command(), tune_command(), plot_command()}};
}

}  // namespace zarrctl
