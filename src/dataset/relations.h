// How the nodes of a hierarchy describe each other: by references, and as the labels of dimensions.
#pragma once

#include <set>

#include "cf/references.h"
#include "tree/hierarchy.h"

namespace zarr::core {

struct RelatedNode {
  NodeRecord record;
  std::vector<std::string> dimensions = {};  // "" for an axis without a name
  Shape shape = {};
  std::optional<Error> damage = {};  // what keeps its metadata from being read

  static RelatedNode of(NodeRecord record);
  bool is_array() const { return record.kind == NodeKind::array; }
  // Whether it is an array whose axes all have names.
  bool is_variable() const;
  std::optional<int64_t> length_of(std::string_view dimension) const;

  // These two know that a group has only "coordinates".
  std::vector<Reference> references() const;
  void rewrite_references(FunctionRef<std::string(const Reference&)> rename);
  // The group from which its references are sought, if it lies at `path`.
  std::string scope(std::string_view path) const { return std::string(is_array() ? parent_of(path) : path); }
};

using RelatedNodes = std::map<std::string, RelatedNode>;  // by their paths

// The node at `top`, if there is one, and all below it.
RelatedNodes load_related(Store& store, const Catalog& catalog, const std::string& top);

bool is_ragged_group(const NodeRecord& group);

void set_dimension_names(NodeRecord& array, const std::vector<std::string>& names);

class Relations {
 public:
  // `nodes` has all that lies within `listed`. Other nodes are looked up in `catalog` when they are needed.
  explicit Relations(RelatedNodes nodes, std::string listed = "", std::optional<Catalog> catalog = {})
      : nodes_(std::move(nodes)), listed_(std::move(listed)), catalog_(std::move(catalog)) {}

  const RelatedNodes& nodes() const { return nodes_; }
  // Null if absent. The result stays valid.
  const RelatedNode* find(const std::string& path);

  // The array that a name in `group` stands for.
  std::optional<std::string> resolve(std::string_view group, std::string_view name);
  // The array that labels a dimension of this length in `group`.
  std::optional<std::string> index_of(std::string_view group, const std::string& dimension, int64_t length);
  // How `group` names the array at `path`: as `name` if that is a bare name and fits, or else most simply.
  std::string spell(std::string_view group, const std::string& path, std::string_view name = "");
  // The attributes of a group, which are empty if there is none.
  Json attributes_of(std::string_view group);

 private:
  RelatedNodes nodes_;
  std::string listed_;
  std::optional<Catalog> catalog_;
  std::set<std::string> absent_;
};

// A node, in the hierarchy that holds all that may describe it.
struct NodeInHierarchy {
  std::shared_ptr<Hierarchy> hierarchy;
  std::string path;
};

// The same node, unless the store was opened at a member of a larger one, as "run.zarr/day" is.
NodeInHierarchy in_whole_hierarchy(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path);

// Whether a folder on this way down is named like a store, and so is no member of the groups above it.
bool passes_separate_store(std::string_view way);

}  // namespace zarr::core
