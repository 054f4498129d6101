// zarrctl tree: lists the nodes of a hierarchy.
#include "cli/commands/summary.h"
#include "cli/escape.h"

namespace zarrctl {
namespace {

// "(time: 365, lat: 180)".
std::string labelled_shape(const ArrayMetadata& array) {
  Words axes;
  for (size_t axis = 0; axis < array.shape.size(); ++axis) {
    const std::string& name = array.dimension_names[axis];
    axes.push_back((name.empty() ? "" : printable(name) + ": ") + std::to_string(array.shape[axis]));
  }
  return '(' + join(axes, ", ") + ')';
}

Words row_of(const NodeSummary& node, const std::string& label) {
  if (!node.fault.empty()) return {label, "unreadable: " + printable(node.fault)};
  if (!node.array) return {label.ends_with('/') ? label : label + '/'};
  const ArraySummary& array = *node.array;
  Words sizes;
  if (array.memory_bytes) sizes.push_back(size_text(*array.memory_bytes));
  if (array.stored_bytes) sizes.push_back(size_text(*array.stored_bytes) + " stored");
  return {label, labelled_shape(array.metadata), array.metadata.type.name(), join(sizes, ", ")};
}

void add_members(const NodeSummary& group, const std::string& indent, std::vector<Words>& rows) {
  for (const NodeSummary& member : group.members) {
    const bool is_last = &member == &group.members.back();
    rows.push_back(row_of(member, indent + (is_last ? "└── " : "├── ") + printable(member.name)));
    add_members(member, indent + (is_last ? "    " : "│   "), rows);
  }
}

void write_paths(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path, Output& out) {
  if (is_array(*hierarchy, path)) return;
  const Node group(hierarchy, path, NodeKind::group);
  for (const std::string& below : hierarchy->catalog_for_listing().descendants(group.path()))
    out << printable(below) << '\n';
}

int run_tree(const Arguments& arguments, Output& out) {
  const auto hierarchy = open_hierarchy(arguments);
  const std::string path = node_path(*hierarchy, arguments.node);
  if (arguments.has("paths")) {
    write_paths(hierarchy, path, out);
    return 0;
  }
  const NodeSummary top = summarise(*open_node(hierarchy, path));
  std::vector<Words> rows = {row_of(top, printable(path.empty() ? arguments.store : path))};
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
