// zarrctl tree: lists the nodes of a hierarchy.
#include "cli/commands/summary.h"
#include "cli/escape.h"

namespace zarrctl {
namespace {

// "(time: 365, lat: 180)".
std::string labelled_shape(const ArraySummary& array) {
  Words axes;
  for (size_t axis = 0; axis < array.shape.size(); ++axis) {
    const std::string& name = array.dimension_names[axis];
    axes.push_back((name.empty() ? "" : printable(name) + ": ") + std::to_string(array.shape[axis]));
  }
  return '(' + join(axes) + ')';
}

Words row_of(const NodeSummary& node, const std::string& label) {
  if (!node.fault.empty()) return {label, "unreadable: " + printable(node.fault)};
  if (!node.array) return {label.ends_with('/') ? label : label + '/'};
  const ArraySummary& array = *node.array;
  Words sizes;
  if (array.memory_bytes) sizes.push_back(size_text(static_cast<double>(*array.memory_bytes)));
  if (array.stored_bytes) sizes.push_back(size_text(static_cast<double>(*array.stored_bytes)) + " stored");
  return {label, labelled_shape(array), array.data_type.starts_with('[') ? "struct" : array.data_type,
          join(sizes)};
}

void add_members(const NodeSummary& group, const std::string& indent, std::vector<Words>& rows) {
  for (const NodeSummary& member : group.members) {
    const bool is_last = &member == &group.members.back();
    rows.push_back(row_of(member, indent + (is_last ? "└── " : "├── ") + printable(member.name)));
    add_members(member, indent + (is_last ? "    " : "│   "), rows);
  }
}

void write_paths(zarr_store* store, const std::string& path, Output& out) {
  if (is_array(store, path)) return;
  for (const std::string& below : take(get<zarr_names*>(zarr_group_walk, open_group(store, path).get())))
    out << printable(member_path(path, below)) << '\n';
}

int run_tree(const Arguments& arguments, Output& out) {
  const Store store = open_store(arguments);
  if (arguments.has("paths")) {
    write_paths(store.get(), arguments.node, out);
    return 0;
  }
  const NodeSummary top = summarise(store.get(), arguments.node);
  std::vector<Words> rows = {
      row_of(top, printable(arguments.node.empty() ? arguments.store : arguments.node))};
  add_members(top, "", rows);
  out << columns(rows);
  out.flush();
  return report_faults(top);
}

}  // namespace

Command tree_command() {
  return {"tree",
          "List all nodes, with their shapes, types and sizes",
          "A member that cannot be read is marked, the others are listed, and the exit status is 1.",
          {{"paths", nullptr, "print only the path of each node below NODE, one on a line"}},
          {"tree climate.zarr", "tree climate.zarr --paths"},
          run_tree};
}

}  // namespace zarrctl
