#include "dropin/storage/renames.h"

#include "tree/tree.h"

namespace zarr::core::dropin {
namespace {

struct Rename {
  StoredNode* node;
  std::string name;
};

bool is_renamed(const StoredNode& stored, const netcdf::Node& node) {
  return stored.exists && stored.name != name_of(node.path);
}

void move_stored_node(FileInStore& file, StoredNode& node, const std::string& name) {
  const std::string from = node.path;
  const std::string to = join_key(parent_of(from), name);
  move_node(*file.hierarchy, from, to);
  node.name = name;
  const auto follow = [&](StoredNode& other) {
    const bool has_moved = other.exists && is_within(other.path, from);
    if (has_moved) other.path = to + other.path.substr(from.size());
    return has_moved;
  };
  for (StoredNode& group : file.groups) follow(group);
  for (StoredVariable& variable : file.variables) {
    if (follow(variable)) file.open_array(variable, file.hierarchy->catalog().require(variable.path));
  }
}

}  // namespace

bool has_renamed_nodes(const FileInStore& file) {
  const auto is_same = [](const netcdf::Node& node, const StoredNode& stored) {
    return !is_renamed(stored, node);
  };
  const netcdf::Header& header = file.header;
  return !std::equal(header.groups.begin(), header.groups.end(), file.groups.begin(), is_same) ||
         !std::equal(header.variables.begin(), header.variables.end(), file.variables.begin(), is_same);
}

void move_renamed_nodes(FileInStore& file) {
  std::vector<Rename> renames;
  std::set<std::string> taken;
  const auto collect = [&](const auto& nodes, auto& stored) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      taken.insert({nodes[i].name(), stored[i].name});
      if (is_renamed(stored[i], nodes[i])) renames.push_back({&stored[i], nodes[i].name()});
    }
  };
  collect(file.header.groups, file.groups);
  collect(file.header.variables, file.variables);
  const auto is_free = [&](const Rename& rename) {
    const std::string target = join_key(parent_of(rename.node->path), rename.name);
    return std::none_of(renames.begin(), renames.end(),
                        [&](const Rename& other) { return other.node->path == target; });
  };
  while (!renames.empty()) {
    if (const auto next = std::find_if(renames.begin(), renames.end(), is_free); next != renames.end()) {
      move_stored_node(file, *next->node, next->name);
      renames.erase(next);
    } else {  // Their names go round in a ring.
      move_stored_node(file, *renames[0].node, *taken.insert(netcdf::unused_name("renamed", taken)).first);
    }
  }
}

}  // namespace zarr::core::dropin
