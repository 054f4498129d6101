#include "cf/references.h"

#include <algorithm>
#include <filesystem>

#include "base/key.h"
#include "tree/attributes.h"

namespace zarr::core {
namespace {

enum class Grammar {
  names,     // "lat lon"
  terms,     // "area: cell_area", where only the words after a term are variables
  mappings,  // "crs", or "crs: x y", where all are
};

struct ReferringAttribute {
  std::string_view name;
  Grammar grammar;
  bool locates;
};

constexpr ReferringAttribute referring_attributes[] = {{"coordinates", Grammar::names, true},
                                                       {"bounds", Grammar::names, true},
                                                       {"climatology", Grammar::names, true},
                                                       {"grid_mapping", Grammar::mappings, true},
                                                       {"formula_terms", Grammar::terms, false},
                                                       {"cell_measures", Grammar::terms, false},
                                                       {"ancillary_variables", Grammar::names, false},
                                                       {"quantization", Grammar::names, false},
                                                       {"geometry", Grammar::names, true},
                                                       {"node_coordinates", Grammar::names, true},
                                                       {"node_count", Grammar::names, true},
                                                       {"part_node_count", Grammar::names, true},
                                                       {"interior_ring", Grammar::names, true},
                                                       {"nodes", Grammar::names, true},
                                                       // These are UGRID's, which CF includes.
                                                       {"mesh", Grammar::names, true},
                                                       {"edge_coordinates", Grammar::names, true},
                                                       {"face_coordinates", Grammar::names, true},
                                                       {"edge_node_connectivity", Grammar::names, true},
                                                       {"face_node_connectivity", Grammar::names, true},
                                                       {"face_edge_connectivity", Grammar::names, true},
                                                       {"face_face_connectivity", Grammar::names, true},
                                                       {"edge_face_connectivity", Grammar::names, true}};

// A term or a mapping, if there is one, with the names that follow it.
struct Clause {
  std::string head;
  std::vector<std::string> names;
};

// Any white space parts the words, and writers differ on the spaces around a colon.
std::vector<Clause> clauses_of(const Json& value, Grammar grammar) {
  std::vector<Clause> clauses(1);
  for (const Json& item : items_of(value)) {
    const std::string_view text = item.is_string() ? std::string_view(item.string()) : "";
    for (size_t at = 0; at < text.size();) {
      const size_t end =
          std::min(text.find_first_of(grammar == Grammar::names ? " \t\r\n" : " \t\r\n:", at), text.size());
      if (end > at) clauses.back().names.emplace_back(text.substr(at, end - at));
      if (end < text.size() && text[end] == ':' && !clauses.back().names.empty()) {
        std::string head = std::move(clauses.back().names.back());
        clauses.back().names.pop_back();
        clauses.push_back({std::move(head), {}});
      }
      at = end + 1;
    }
  }
  return clauses;
}

}  // namespace

bool rewrite_references(Json& attributes, FunctionRef<std::string(const Reference&)> rename) {
  bool has_changed = false;
  for (const ReferringAttribute& attribute : referring_attributes) {
    const Json* value = attributes.find(attribute.name);
    if (value == nullptr) continue;
    bool changes = false;
    const auto renamed = [&](const std::string& name) {
      std::string result = rename({attribute.name, name, attribute.locates});
      changes = changes || result != name;
      return result;
    };
    std::vector<std::string> words;
    for (Clause& clause : clauses_of(*value, attribute.grammar)) {
      const bool is_mapping = attribute.grammar == Grammar::mappings && !clause.head.empty();
      if (is_mapping) clause.head = renamed(clause.head);
      for (std::string& name : clause.names) name = renamed(name);
      std::erase(clause.names, "");
      if (clause.names.empty() || (is_mapping && clause.head.empty())) continue;
      if (!clause.head.empty()) words.push_back(clause.head + ':');
      words.insert(words.end(), clause.names.begin(), clause.names.end());
    }
    if (!changes) continue;
    has_changed = true;
    if (words.empty()) {
      attributes.erase(attribute.name);
    } else {
      attributes.set(attribute.name, join(words, " "));
    }
  }
  return has_changed;
}

std::vector<Reference> references_in(const Json& attributes) {
  std::vector<Reference> references;
  Json unchanged = attributes;
  rewrite_references(unchanged,
                     [&](const Reference& reference) { return references.emplace_back(reference).name; });
  return references;
}

void rename_axis(Json& attributes, std::string_view from, std::string_view to) {
  for (const std::string_view name : {"cell_methods", "compress", "sample_dimension", "instance_dimension"}) {
    if (!attributes.get(name).is_string()) continue;
    const std::string text = attributes.get(name).string();
    std::string renamed;
    int depth = 0;  // Remarks stand in parentheses.
    for (size_t at = 0; at < text.size();) {
      const size_t end = std::min(text.find_first_of(" \t\r\n:()", at), text.size());
      const std::string_view word = std::string_view(text).substr(at, end - at);
      const bool names_axis =
          name != "cell_methods" || trim(std::string_view(text).substr(end)).starts_with(':');
      renamed += depth == 0 && names_axis && word == from ? to : word;
      renamed += text.substr(end, 1);
      if (end < text.size()) depth += text[end] == '(' ? 1 : text[end] == ')' ? -1 : 0;
      at = end + 1;
    }
    attributes.set(name, renamed);
  }
}

std::optional<std::string> resolve_reference(std::string_view group, std::string_view name,
                                             FunctionRef<bool(const std::string&)> is_array) {
  if (name.empty()) return std::nullopt;
  for (;; group = parent_of(group)) {
    std::string path = (std::filesystem::path("/") / group / name).lexically_normal().relative_path();
    if (!path.empty() && is_array(path)) return path;
    if (group.empty()) return std::nullopt;
  }
}

bool needs_exact_values(const Reference& reference, std::span<const std::string> own_dimensions,
                        std::span<const std::string> named_dimensions) {
  const auto is_own = [&](const std::string& name) {
    return std::find(own_dimensions.begin(), own_dimensions.end(), name) != own_dimensions.end();
  };
  return reference.locates || (reference.attribute == "formula_terms" &&
                               std::all_of(named_dimensions.begin(), named_dimensions.end(), is_own));
}

std::map<std::string, VariableRole> roles_among(std::span<const NamedVariable> variables) {
  std::map<std::string, VariableRole> roles;
  std::map<const VariableRole*, std::span<const std::string>> dimensions_of;
  for (const auto& [path, attributes, dimensions] : variables) {
    VariableRole& role = roles[path];
    role.must_be_exact = role.is_index = dimensions.size() == 1 && dimensions[0] == name_of(path);
    dimensions_of[&role] = dimensions;
  }
  const auto is_array = [&](const std::string& path) { return roles.contains(path); };
  for (const NamedVariable& variable : variables) {
    const auto role_of = [&](const std::string& name) {
      const auto path = resolve_reference(parent_of(variable.path), name, is_array);
      return path && *path != variable.path ? &roles[*path] : nullptr;
    };
    for (const Reference& reference : references_in(variable.attributes)) {
      VariableRole* role = role_of(reference.name);
      if (role == nullptr) continue;
      if (names_bounds(reference)) role->bounded = variable.attributes;
      role->must_be_exact |= needs_exact_values(reference, variable.dimensions, dimensions_of[role]);
    }
    for (const Clause& clause : clauses_of(variable.attributes.get("grid_mapping"), Grammar::mappings)) {
      for (const std::string& name : clause.head.empty() ? clause.names : std::vector{clause.head}) {
        if (VariableRole* role = role_of(name)) role->is_grid_mapping = true;
      }
    }
  }
  return roles;
}

Json with_inherited(Json attributes, const Json& bounded) {
  for (const char* name : {"units", "calendar", "month_lengths", "leap_year", "leap_month"}) {
    const Json* inherited = bounded.find(name);
    if (inherited != nullptr && attributes.find(name) == nullptr) attributes.set(name, *inherited);
  }
  return attributes;
}

}  // namespace zarr::core
