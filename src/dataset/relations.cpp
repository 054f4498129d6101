#include "dataset/relations.h"

#include <filesystem>

#include "dataset/dimensions.h"
#include "metadata/v2.h"
#include "store/open.h"

namespace zarr::core {
namespace {

std::optional<RelatedNode> read_related(FunctionRef<std::optional<NodeRecord>()> read) {
  try {
    auto record = read();
    return record ? std::optional(RelatedNode::of(std::move(*record))) : std::nullopt;
  } catch (const Error& error) {
    if (!error.is_unreadable()) throw;
    return RelatedNode{.record = {NodeKind::array, 0, {}}, .damage = error};
  }
}

}  // namespace

RelatedNode RelatedNode::of(NodeRecord record) {
  RelatedNode node{std::move(record)};
  if (!node.is_array()) return node;
  try {
    ArrayMetadata metadata = parse_array(node.record.document, node.record.attributes);
    node.dimensions = std::move(metadata.dimension_names);
    node.shape = std::move(metadata.shape);
  } catch (const Error& error) {
    if (error.kind() == Kind::no_memory) throw;
    node.damage = error;
  }
  return node;
}

bool RelatedNode::is_variable() const { return is_array() && !damage && !length_of(""); }

std::optional<int64_t> RelatedNode::length_of(std::string_view dimension) const {
  const auto found = std::find(dimensions.begin(), dimensions.end(), dimension);
  return found == dimensions.end() ? std::nullopt : std::optional(shape[found - dimensions.begin()]);
}

std::vector<Reference> RelatedNode::references() const {
  std::vector<Reference> all = references_in(record.attributes);
  std::erase_if(all, [&](const Reference& one) { return !is_array() && one.attribute != "coordinates"; });
  return all;
}

void RelatedNode::rewrite_references(FunctionRef<std::string(const Reference&)> rename) {
  core::rewrite_references(record.attributes, [&](const Reference& reference) {
    return is_array() || reference.attribute == "coordinates" ? rename(reference) : reference.name;
  });
}

RelatedNodes load_related(Store& store, const Catalog& catalog, const std::string& top) {
  RelatedNodes nodes;
  auto first = read_related([&] { return catalog.find(top); });
  const auto paths = first && first->is_array() ? std::vector<std::string>() : catalog.descendants(top);
  if (first) nodes.emplace(top, std::move(*first));
  std::vector<std::optional<RelatedNode>> loaded(paths.size());
  store.for_each(paths.size(),
                 [&](size_t i) { loaded[i] = read_related([&] { return catalog.require(paths[i]); }); });
  for (size_t i = 0; i < paths.size(); ++i) {
    if (auto& node = loaded[i]) nodes.emplace(paths[i], std::move(*node));
  }
  return nodes;
}

bool is_ragged_group(const NodeRecord& group) {
  return group.attributes.find("form") != nullptr && group.attributes.find("length") != nullptr;
}

void set_dimension_names(NodeRecord& array, const std::vector<std::string>& names) {
  Json::List list;
  for (const std::string& name : names) list.push_back(name.empty() ? Json() : name);
  if (array.format == 2 || array.attributes.find(v2_dimensions_attribute) != nullptr)
    array.attributes.set(v2_dimensions_attribute, list);
  if (array.format == 3) array.document.set("dimension_names", list);
}

const RelatedNode* Relations::find(const std::string& path) {
  if (const auto found = nodes_.find(path); found != nodes_.end()) return &found->second;
  if (!catalog_ || is_within(path, listed_) || (!path.empty() && !is_valid_key(path)) ||
      !absent_.insert(path).second)
    return nullptr;
  try {
    auto node = read_related([&] { return catalog_->find_declared(path); });
    return node ? &nodes_.emplace(path, std::move(*node)).first->second : nullptr;
  } catch (const Error& error) {
    // A user's rights may end at their own group, and an attribute may hold what no key can.
    if (error.kind() != Kind::denied && error.kind() != Kind::invalid_argument) throw;
    return nullptr;
  }
}

std::optional<std::string> Relations::resolve(std::string_view group, std::string_view name) {
  return resolve_reference(group, name, [&](const std::string& path) {
    const RelatedNode* node = find(path);
    return node != nullptr && node->is_array();
  });
}

std::optional<std::string> Relations::index_of(std::string_view group, const std::string& dimension,
                                               int64_t length) {
  auto path = dimension.find('/') == std::string::npos ? resolve(group, dimension) : std::nullopt;
  if (!path || parent_of(*path) == group) return path;
  const RelatedNode& index = nodes_.at(*path);
  if (index.damage || index.length_of(dimension) == length) return path;
  // A commit that was cut short leaves the growing dimension with two lengths.
  for (; index.length_of(dimension); group = parent_of(group)) {
    const Dimensions recorded = recorded_dimensions(attributes_of(group));
    if (group == parent_of(*path) && growing_among(recorded) == dimension) return path;
    if (group == parent_of(*path) || recorded.contains(dimension)) break;
  }
  return std::nullopt;
}

std::string Relations::spell(std::string_view group, const std::string& path, std::string_view name) {
  for (const std::string_view bare : {name, name_of(path)}) {
    if (bare.find('/') == std::string_view::npos && resolve(group, bare) == path) return std::string(bare);
  }
  // A relative path stays right when a group above both is copied or moved.
  const std::filesystem::path root("/");
  return (root / path).lexically_relative(root / group);
}

Json Relations::attributes_of(std::string_view group) {
  const RelatedNode* node = find(std::string(group));
  return node != nullptr && !node->is_array() ? node->record.attributes : Json::Object();
}

bool passes_separate_store(std::string_view way) {
  return lower_case(concat(way, '/')).find(".zarr/") != std::string::npos;
}

NodeInHierarchy in_whole_hierarchy(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path) {
  const auto enclosure = hierarchy->store().enclosure();
  if (!enclosure) return {hierarchy, path};
  // The outermost node may hold several stores, so the way up ends at the first that is named like one.
  std::string_view top = enclosure->folder;
  try {
    const Catalog catalog(*enclosure->store);
    while (!top.empty() && !passes_separate_store(name_of(top))) {
      const auto above = catalog.find_declared(std::string(parent_of(top)));
      if (!above || above->kind != NodeKind::group) break;
      top = parent_of(top);
    }
  } catch (const Error& error) {
    if (!error.is_unreadable() && error.kind() != Kind::denied) throw;
  }
  if (top == enclosure->folder) return {hierarchy, path};
  hierarchy->chunks().settle("");
  Settings settings = hierarchy->settings();
  settings.consolidated = false;
  const Mode mode = hierarchy->store().traits().writable ? Mode::update : Mode::read;
  auto store =
      top.empty() ? enclosure->store : open_store(join_key(enclosure->store->name(), top), mode, settings);
  return {std::make_shared<Hierarchy>(std::move(store), settings),
          join_key(relative_to(enclosure->folder, top), path)};
}

}  // namespace zarr::core
