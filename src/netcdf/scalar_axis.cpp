#include "netcdf/scalar_axis.h"

#include <set>

#include "netcdf/mapping/encodings.h"

namespace zarr::core::netcdf {
namespace {

// The paths of the variables that change along with the scalar.
std::set<std::string> described_by(const Header& header, const std::string& scalar) {
  std::set<std::string> paths;
  for (const Variable& variable : header.variables) paths.insert(variable.path);
  const auto target_of = [&](const Node& node, std::string_view group, const auto& visit) {
    for (const Reference& reference : references_in(node.attributes)) {
      const auto path = resolve_reference(group, reference.name,
                                          [&](const std::string& one) { return paths.contains(one); });
      if (path) visit(reference, *path);
    }
  };
  std::set<std::string> users;
  std::set<std::string> fixed;  // the grid
  std::multimap<std::string, std::string> bounds;
  for (const Node& group : header.groups)
    target_of(group, group.path, [&](const Reference&, const std::string& path) { fixed.insert(path); });
  for (const Variable& variable : header.variables) {
    target_of(variable, parent_of(variable.path), [&](const Reference& reference, const std::string& path) {
      if (path == scalar) users.insert(variable.path);
      if (reference.locates || reference.attribute == "cell_measures") fixed.insert(path);
      if (reference.attribute == "bounds" || reference.attribute == "climatology")
        bounds.emplace(variable.path, path);
    });
  }

  const std::vector<VariableRole> roles = roles_of(header);
  const std::vector<Encoding> encodings = encodings_of(header);
  std::erase_if(users, [&](const std::string& path) { return fixed.contains(path); });
  std::set<std::string> described{scalar};
  for (size_t i = 0; i < header.variables.size(); ++i) {
    const Variable& variable = header.variables[i];
    if (!is_within(variable.path, parent_of(scalar)) || roles[i].is_index) continue;
    const bool is_another_time = variable.dimensions.empty() &&
                                 (encodings[i].time || variable.text("standard_name") == "forecast_period");
    // Where no variable names the time among its coordinates, it holds for all the data.
    const bool is_data = users.empty() ? !fixed.contains(variable.path) : users.contains(variable.path);
    if (is_another_time || is_data) described.insert(variable.path);
  }
  for (const auto& [coordinate, edges] : bounds) {
    if (described.contains(coordinate)) described.insert(edges);
  }
  return described;
}

}  // namespace

Header with_axis_for_scalar(Header header, const std::string& along) {
  const auto scalar =
      std::find_if(header.variables.begin(), header.variables.end(),
                   [&](const Variable& one) { return one.path == along && one.dimensions.empty(); });
  const bool is_taken = std::any_of(header.dimensions.begin(), header.dimensions.end(),
                                    [&](const Dimension& one) { return header.path_of(one) == along; });
  if (scalar == header.variables.end() || is_taken) return header;

  const std::set<std::string> described = described_by(header, along);
  // It comes first, since the first unlimited dimension is the one that grows in a store.
  header.dimensions.insert(header.dimensions.begin(), {scalar->name(), scalar->group, 1, true});
  for (Variable& variable : header.variables) {
    for (size_t& dimension : variable.dimensions) ++dimension;
    if (!described.contains(variable.path)) continue;
    variable.dimensions.insert(variable.dimensions.begin(), 0);
    if (!variable.chunks.empty()) variable.chunks.insert(variable.chunks.begin(), 1);
    variable.has_added_axis = true;
  }
  return header;
}

}  // namespace zarr::core::netcdf
