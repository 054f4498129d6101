// zarrctl attrs: prints a node's attributes.
#include "cli/escape.h"
#include "cli/stores.h"

namespace zarrctl {
namespace {

int run_attrs(const Arguments& arguments, Output& out) {
  out << printable_json(shown_attributes(*open_node(open_hierarchy(arguments), arguments.node)), 1) << '\n';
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
