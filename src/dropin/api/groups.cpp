// Defining groups, and finding one's way among them.
#include "dropin/api/calls.h"
#include "dropin/api/names.h"

namespace zarr::core::dropin::api {
namespace {

// An id has 16 bits for its group.
constexpr size_t most_groups = 1 << 16;

size_t child_named(Group group, const std::string& name) {
  const auto child = group.members().groups.find(new_name(name.c_str()));
  if (!child) throw Refusal(NC_ENOGRP);
  return *child;
}

Group group_at(Group from, std::string_view path) {
  require(from.place == 0 || path.find_first_not_of('/') != std::string_view::npos, NC_ENOGRP);
  while (!path.empty()) {
    const std::string name(path.substr(0, path.find('/')));
    if (!name.empty()) from.place = child_named(from, name);
    path.remove_prefix(std::min(name.size() + 1, path.size()));
  }
  return from;
}

}  // namespace

void inq(Group group, int* dimensions, int* variables, int* attributes, int* unlimited) {
  give(dimensions, group.members().dimensions.size());
  give(variables, group.members().variables.size());
  give(attributes, group.header().groups[group.place].attributes.object().size());
  inq_unlimdim(group, unlimited);
}

void def_grp(Group parent, const char* name, int* id) {
  File& file = parent.file;
  const std::string own_name = new_name(name);
  require(!parent.members().uses_name(own_name), NC_ENAMEINUSE);
  require(file.is_enhanced(), NC_ESTRICTNC3);
  file.need_define_mode();
  require_storable_node_name(own_name, file.url());
  const size_t place = file.groups.size();
  if (place >= most_groups) throw Limitation(NC_EINVAL, file.url(), ": netCDF has no id for another group");

  netcdf::Node node;
  node.path = join_key(parent.path(), own_name);
  file.grow_header().groups.push_back(std::move(node));
  file.groups.emplace_back().parent = parent.place;
  parent.members().groups.add(own_name, place);
  give(id, Group{file, place}.id());
}

void rename_grp(Group group, const char* name) {
  File& file = group.file;
  file.require_writable();
  const std::optional<size_t> parent = group.members().parent;
  if (!parent) throw Refusal(NC_EBADGRPID);
  const std::string own_name = new_name(name);
  require(!file.groups[*parent].uses_name(own_name), NC_ENAMEINUSE);
  file.need_define_mode();
  require_storable_node_name(own_name, file.url());

  const std::string from = group.path();
  const std::string to = join_key(parent_of(from), own_name);
  file.groups[*parent].groups.rename(std::string(name_of(from)), own_name);
  for (size_t place = 0; place < file.header().groups.size(); ++place) {
    if (is_within(file.header().groups[place].path, from))
      file.edit_group(place).path.replace(0, from.size(), to);
  }
  for (size_t place = 0; place < file.header().variables.size(); ++place) {
    if (is_within(file.header().variables[place].path, from))
      file.edit_variable(place).path.replace(0, from.size(), to);
  }
}

void inq_ncid(Group group, const char* name, int* id) {
  const size_t place = group.file.is_classic() || name == nullptr ? 0 : child_named(group, name);
  give(id, Group{group.file, place}.id());
}

void inq_grps(Group group, int* count, int* ids) {
  give_list(count, ids, group.members().groups.all(), group.file.id());
}

void inq_grpname(Group group, char* name) { give_name(name, group.place == 0 ? "/" : name_of(group.path())); }

void inq_grpname_full(Group group, size_t* length, char* name) {
  const std::string path = '/' + group.path();
  give(length, path.size());
  if (name != nullptr) std::memcpy(name, path.c_str(), path.size() + 1);
}

void inq_grp_parent(Group group, int* id) {
  const std::optional<size_t> parent = group.members().parent;
  if (!parent) throw Refusal(NC_ENOGRP);
  give(id, Group{group.file, *parent}.id());
}

void inq_grp_full_ncid(Group group, const char* path, int* id) {
  require(!group.file.is_classic(), NC_ENOGRP);
  require(path != nullptr, NC_EINVAL);
  give(id, group_at(group, path).id());
}

std::optional<size_t> find_in_scope(Group group, const char* name, Members<size_t> OpenGroup::*kind) {
  require(name[0] == '/' || std::strchr(name, '/') == nullptr, NC_EINVAL);
  const std::string wanted = checked_composed(name);
  if (name[0] == '/') {
    require(wanted.rfind('/') != 0, NC_EINVAL);
    const Group owner = group_at({group.file, 0}, parent_of(wanted));
    const auto found = (owner.members().*kind).find(std::string(name_of(wanted)));
    require(found.has_value(), NC_EBADTYPE);
    return found;
  }
  for (std::optional<size_t> place = group.place; place; place = group.file.groups[*place].parent) {
    if (const auto found = (group.file.groups[*place].*kind).find(wanted)) return found;
  }
  return std::nullopt;
}

}  // namespace zarr::core::dropin::api
