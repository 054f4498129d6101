// zarrctl delete: deletes a node.
#include "cli/stores.h"
#include "dataset/edit.h"

namespace zarrctl {
namespace {

int run_delete(const Arguments& arguments, Output& /*out*/) {
  const auto hierarchy = open_hierarchy(arguments, Mode::update);
  delete_described_node(hierarchy, node_path(*hierarchy, arguments.node));
  return 0;
}

}  // namespace

Command delete_command() {
  return {
      "delete",
      "Delete an array, or a group with all its members",
      "Attributes that name it, such as bounds, lose that name. Nothing is deleted if its folder holds a\n"
      "file that is no part of a Zarr store. Prints nothing on success.",
      {},
      {"delete climate.zarr precipitation"},
      run_delete,
      {"STORE NODE", 2, 2}};
}

}  // namespace zarrctl
