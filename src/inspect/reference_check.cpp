#include "inspect/reference_check.h"

#include "dataset/edit.h"
#include "dataset/relations.h"

namespace zarr::core {
namespace {

// Without these the values cannot be placed. Cell measures often lie in another file, as CMIP's do.
bool is_needed(const Reference& reference) {
  return names_bounds(reference) || reference.attribute == "coordinates" ||
         reference.attribute == "grid_mapping" || reference.attribute == "formula_terms";
}

bool is_external(Relations& relations, std::string_view group, const std::string& name) {
  for (;; group = parent_of(group)) {
    const Json listed =
        Json::Object{{"coordinates", relations.attributes_of(group).get("external_variables")}};
    for (const Reference& external : references_in(listed)) {
      if (external.name == name) return true;
    }
    if (group.empty()) return false;
  }
}

}  // namespace

void check_references(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& root,
                      const Survey& survey, Findings& findings) {
  bool has_references = false;
  for (const auto& [path, node] : survey.nodes) {
    if (!node.record) continue;
    has_references = has_references || !references_in(node.record->attributes).empty();
    if (const auto move = unfinished_move(node.record->attributes))
      findings.add(Severity::error, "unfinished", path, path, *move);
  }
  if (!has_references) return;
  const NodeInHierarchy whole = in_whole_hierarchy(hierarchy, "");
  RelatedNodes nodes;
  for (const auto& [path, node] : survey.nodes)
    nodes.emplace(join_key(whole.path, path),
                  RelatedNode::of(node.record.value_or(NodeRecord{NodeKind::array, 0, {}})));
  Relations relations(std::move(nodes), join_key(whole.path, root), whole.hierarchy->catalog());
  for (const auto& entry : survey.nodes) {
    const std::string path = join_key(whole.path, entry.first);
    const RelatedNode& node = relations.nodes().at(path);
    // A lone array has nothing to name, and one without dimension names follows no convention.
    if (node.is_array() && (path.empty() || !node.is_variable())) continue;
    for (const Reference& reference : node.references()) {
      if (relations.resolve(node.scope(path), reference.name) ||
          (!names_bounds(reference) && is_external(relations, node.scope(path), reference.name)))
        continue;
      findings.add(is_needed(reference) && node.is_array() ? Severity::error : Severity::warning, "dangling",
                   entry.first, entry.first,
                   concat("its attribute ", quote(reference.attribute), " names ", quote(reference.name),
                          ", which is not there; add that variable, or ",
                          reference.attribute == "cell_measures" ? "list it in the group's external_variables"
                                                                 : "change the attribute"));
    }
  }
}

}  // namespace zarr::core
