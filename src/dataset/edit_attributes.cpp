// Setting and deleting attributes as people type them.
#include "base/unicode.h"
#include "cf/attribute_text.h"
#include "dataset/consolidate.h"
#include "dataset/edit.h"
#include "dataset/record_entries.h"
#include "dataset/relations.h"
#include "dataset/runs.h"
#include "dataset/variable.h"
#include "metadata/meaning.h"
#include "metadata/missing_value.h"
#include "tree/attributes.h"
#include "tree/outline.h"
#include "tree/reach.h"

namespace zarr::core {
namespace {

void edit_with_checks(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                      FunctionRef<void(Json&)> edit) {
  const RelatedNode node = RelatedNode::of(Catalog(hierarchy->store()).require(path));
  if (node.is_variable()) return Variable(hierarchy, path, node.record).edit_attributes(edit);
  if (node.is_array() && !node.damage) return Array(hierarchy, path).edit_attributes(edit);
  Node(hierarchy, path, node.record.kind).edit_attributes(edit);
}

// What the attributes would become. It throws what the edit would.
Json try_edit(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path, const RelatedNode& node,
              FunctionRef<void(Json&)> edit) {
  Json attributes = node.record.attributes;
  if (!node.is_variable()) {
    edit(attributes);
    return attributes;
  }
  Variable variable(hierarchy, path, node.record, Follow::only_its_own);
  variable.set_follower();
  variable.edit_attributes(edit);
  return *variable.attributes();
}

// Bounds that repeat their coordinate's units or calendar follow it, and bounds that it lets go keep them.
Json bounds_after(Json bounds, const Json& before, const Json& after, bool stay_bounds) {
  if (!stay_bounds) return with_inherited(std::move(bounds), before);
  const Json inherited = with_inherited(Json::Object(), before);
  for (const auto& [key, value] : inherited.object()) {
    if (bounds.get(key) != value) continue;
    if (after.find(key) == nullptr) {
      bounds.erase(key);
    } else {
      bounds.set(key, after.at(key));
    }
  }
  return bounds;
}

void edit_bounds(const NodeInHierarchy& at, const RelatedNode& node, const Json& after) {
  Relations relations({}, at.path, Catalog(at.hierarchy->store()));
  const std::vector<Reference> kept = references_in(after);
  for (const Reference& reference : node.references()) {
    const auto path =
        names_bounds(reference) ? relations.resolve(parent_of(at.path), reference.name) : std::nullopt;
    if (!path || relations.find(*path)->damage) continue;
    const bool stay = std::any_of(kept.begin(), kept.end(), [&](const Reference& one) {
      return names_bounds(one) && relations.resolve(parent_of(at.path), one.name) == path;
    });
    const auto edit = [&](Json& bounds) {
      bounds = bounds_after(bounds, node.record.attributes, after, stay);
    };
    Json changed = relations.find(*path)->record.attributes;
    edit(changed);
    if (changed != relations.find(*path)->record.attributes)
      Node(at.hierarchy, *path, NodeKind::array).edit_attributes(edit);
  }
}

// A later attribute of that name must not get the old one's netCDF type.
void forget_types(const NodeInHierarchy& at, const RelatedNode& node, const std::vector<std::string>& keys) {
  if (keys.empty() || (node.is_array() && at.path.empty())) return;
  const std::string group = node.scope(at.path);
  const auto forget = [&](Json& attributes) {
    erase_variable_records(attributes, [&](std::string_view variable, std::string_view attribute) {
      return variable == (node.is_array() ? name_of(at.path) : "") && !attribute.empty() &&
             std::find(keys.begin(), keys.end(), attribute) != keys.end();
    });
  };
  const auto record = Catalog(at.hierarchy->store()).find_declared(group);
  Json changed = record ? record->attributes : Json::Object();
  forget(changed);
  if (record && changed != record->attributes)
    Node(at.hierarchy, group, NodeKind::group).edit_attributes(forget);
}

// A try that was killed may have left the node out of the consolidated metadata.
void publish_attributes(const NodeInHierarchy& at) {
  const Reach reach(at.hierarchy->store());
  for (std::string group = at.path; !group.empty();) {
    group = std::string(parent_of(group));
    const auto record = find_outlined(reach.store(), group);
    const auto copy =
        record ? read_outline_if_readable(reach.store(), holder_key(group, record->format)) : nullptr;
    if (copy && copy->listed && !copy->lists(relative_to(at.path, group)))
      consolidate_committed(at.hierarchy, group);
  }
  at.hierarchy->flush();
}

}  // namespace

void edit_node_attributes(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                          const AttributeEdit& edit) {
  hierarchy->store().require_writable(path);
  const NodeInHierarchy at = in_whole_hierarchy(hierarchy, path);
  Store& store = at.hierarchy->store();
  const RelatedNode node = RelatedNode::of(Catalog(store).require(at.path));
  Json seen;  // An array may show an edit other attributes than it stores.
  const auto apply = [&](Json& attributes) {
    seen = attributes;
    for (const std::string& key : edit.deleted) attributes.erase(key);
    for (const auto& [key, text] : edit.set) {
      if (!is_utf8(key) || !is_utf8(text))
        throw Error(Kind::invalid_argument, "attribute ", quote(key), ": its name and value must be UTF-8");
      attributes.set(key, parse_attribute_text(key, text, attributes.get(key)));
    }
  };
  const Json& before = node.record.attributes;
  const Json after =
      store.with_error_context(at.path, [&] { return try_edit(at.hierarchy, at.path, node, apply); });
  for (const std::string& key : edit.deleted) {
    if (std::any_of(edit.set.begin(), edit.set.end(), [&](const auto& one) { return one.first == key; }))
      continue;
    if (after.find(key) != nullptr)
      store.fail(Kind::invalid_argument, at.path, "the attribute ", quote(key),
                 " cannot be deleted, since absent values rely on it");
    if (seen.find(key) != nullptr) continue;
    // A try that was killed may have deleted it only from the node's own file.
    at.hierarchy->consolidated().note_change(at.path, Extent::attributes);
    publish_attributes(at);
    store.with_error_context(
        at.path, [&] { in_context(concat("attribute ", quote(key)), [&] { find_attribute(seen, key); }); });
  }
  Json asked = seen;
  apply(asked);
  const bool changes_fill = seen.get(missing_attribute) != asked.get(missing_attribute);
  const auto differs = [&](std::string_view key) { return before.get(key) != after.get(key); };
  if ((node.is_array() && (changes_decoding(before, after) || changes_fill || differs("bounds"))) ||
      differs(dimensions_attribute))
    require_no_run(at.hierarchy, {at.path});
  // The node itself comes last, so that a second try still sees what changes.
  if (node.is_array() && !at.path.empty()) edit_bounds(at, node, after);
  forget_types(at, node, edit.deleted);
  edit_with_checks(at.hierarchy, at.path, apply);
  publish_attributes(at);
}

}  // namespace zarr::core
