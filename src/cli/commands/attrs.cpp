// zarrctl attrs: prints a node's attributes.
#include "cli/formats/json_text.h"
#include "cli/handles.h"

namespace zarrctl {
namespace {

void write_attributes(zarr_attrs* attrs, Output& out) {
  out << one_member_per_line(take(get<char*>(zarr_attrs_get_json, attrs, nullptr)));
}

int run_attrs(const Arguments& arguments, Output& out) {
  const Store store = open_store(arguments);
  if (is_array(store.get(), arguments.node)) {
    write_attributes(zarr_array_attrs(open_array(store.get(), arguments.node).get()), out);
  } else {
    write_attributes(zarr_group_attrs(open_group(store.get(), arguments.node).get()), out);
  }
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
