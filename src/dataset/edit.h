// Edits that keep a hierarchy's references, dimensions and hidden records in step. Each flushes the store.
// After a kill, the same call finishes it. They throw Kind::exists rather than harm a run that appends.
#pragma once

#include "tree/node.h"

namespace zarr::core {

struct AttributeEdit {
  std::vector<std::string> deleted;                      // first
  std::vector<std::pair<std::string, std::string>> set;  // with values as people type them
};

// All or nothing, with the checks of a dataset's variables.
void edit_node_attributes(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                          const AttributeEdit& edit);

// Of one array, and nothing else. It does not flush.
void rename_dimensions(Node& node, const std::vector<std::string>& names);

// An index coordinate takes its dimension's name along. Throws Kind::exists, and changes nothing,
// if values would lose their labels or get others.
void move_described_node(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& from,
                         const std::string& to);
void delete_described_node(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path);

// Describes, with the remedy, a move that was cut short in the hierarchy whose root has these attributes.
std::optional<std::string> unfinished_move(const Json& attributes);

}  // namespace zarr::core
