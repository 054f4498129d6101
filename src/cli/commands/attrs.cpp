// zarrctl attrs: prints a node's attributes.
#include "cli/escape.h"
#include "cli/stores.h"

namespace zarrctl {
namespace {

int run_attrs(const Arguments& arguments, Output& out) {
  const auto hierarchy = open_hierarchy(arguments);
  const std::string path = node_path(*hierarchy, arguments.node);
  const auto attributes = is_array(*hierarchy, path)
                              ? core::Array(hierarchy, path).attributes()
                              : core::Node(hierarchy, path, core::NodeKind::group).attributes();
  out << printable_json(*attributes, 1) << '\n';
  return 0;
}

}  // namespace

Command attrs_command() {
  return {"attrs",
          "Print the attributes of an array or group as one JSON object",
          "Numbers are printed as they are stored, including bare NaN and integers of any size.",
          {},
          {"attrs climate.zarr temperature", "attrs climate.zarr"},
          run_attrs};
}

}  // namespace zarrctl
