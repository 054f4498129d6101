// zarrctl attrs: prints or changes a node's attributes.
#include "cli/escape.h"
#include "cli/stores.h"
#include "dataset/edit.h"

namespace zarrctl {
namespace {

int change_attributes(const Arguments& arguments) {
  AttributeEdit edit{arguments.all("delete"), {}};
  for (const std::string& setting : arguments.all("set")) {
    const size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw usage_error("--set needs KEY=VALUE, such as units=K");
    edit.set.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
  }
  const auto hierarchy = open_hierarchy(arguments, Mode::update);
  edit_node_attributes(hierarchy, node_path(*hierarchy, arguments.node), edit);
  return 0;
}

int run_attrs(const Arguments& arguments, Output& out) {
  if (arguments.has("set") || arguments.has("delete")) return change_attributes(arguments);
  out << printable_json(stored_attributes(*open_node(open_hierarchy(arguments), arguments.node)), 1) << '\n';
  return 0;
}

}  // namespace

Command attrs_command() {
  return {"attrs",
          "Print the attributes of an array or group as one JSON object, or change them",
          "Numbers are printed as they are stored, including bare NaN and integers of any size.\n"
          "A VALUE is JSON if it can be, and otherwise text. An attribute that is text stays text.\n"
          "All changes are made at once, the deletions first. They print nothing on success.",
          {{"set", "KEY=VALUE", "set an attribute, such as units=K; may be repeated"},
           {"delete", "KEY", "delete an attribute; may be repeated"}},
          {"attrs climate.zarr temperature", "attrs climate.zarr", "attrs climate.zarr --set version=2"},
          run_attrs};
}

}  // namespace zarrctl
