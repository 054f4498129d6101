// zarrctl move: renames a node, or moves it to another group.
#include "cli/stores.h"
#include "dataset/edit.h"

namespace zarrctl {
namespace {

int run_move(const Arguments& arguments, Output& /*out*/) {
  const auto hierarchy = open_hierarchy(arguments, Mode::update);
  move_described_node(hierarchy, node_path(*hierarchy, arguments.operands[1]),
                      node_path(*hierarchy, arguments.operands[2]));
  return 0;
}

}  // namespace

Command move_command() {
  return {
      "move",
      "Rename an array or group, or move it to another group",
      "TO is its whole new path. Attributes that name it, such as bounds, follow. The coordinate of a\n"
      "dimension renames that too. A move that would mislabel values is refused. Prints nothing on success.",
      {},
      {"move climate.zarr lat latitude"},
      run_move,
      {"STORE FROM TO", 3, 3}};
}

}  // namespace zarrctl
