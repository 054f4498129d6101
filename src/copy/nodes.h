// Which nodes a copy takes, and what each becomes.
#pragma once

#include "copy/array_view.h"
#include "copy/committed.h"
#include "copy/metadata.h"

namespace zarr::core {

struct CopiedNode {
  std::string name;  // its path from the top of the copy
  NodeRecord record;
  // Where it comes from. That may be outside the node that is copied, or even around the source's store.
  std::string source_path = {};
  std::shared_ptr<Hierarchy> source_hierarchy = {};
  std::optional<ArraySnapshot> source = {};  // these two are for an array
  std::optional<CopiedArray> array = {};
  std::optional<Growth> growth = {};
  bool is_consolidated = false;
  bool locates = false;  // It only says where or when the values of others lie.
  // It locates, or holds times. Those lie far from zero, so they cannot spare a bit either.
  bool is_coordinate = false;
  std::string source_digest = {};  // of an array's metadata in the source
  // It owns `source` if a selection rearranges the values, so read those only through `source`.
  std::shared_ptr<const ArrayView> view = {};

  // Of an array: as its store has it.
  const ArraySnapshot& stored() const { return view ? view->origin() : source.value(); }

  // Whether consolidated metadata must leave it out.
  bool is_hidden() const {
    return array && growth && growth->needs_cftime && array->layout->metadata.shape[growth->axis] == 0;
  }
};

// Each before its members. Without a format in the request it is `format_there`, or if that is 0 the
// source's. With the open `target`, coordinates that the copy will have above it are left out.
std::vector<CopiedNode> find_copied_nodes(CopyRequest request, int format_there,
                                          const std::shared_ptr<Hierarchy>& target = nullptr);

// For a copy at `top` that leaves some of the target's groups as they are: their hidden records gain the
// variables that were added.
void record_added_variables(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped,
                            const std::shared_ptr<Hierarchy>& target, const std::string& top);

// The arrays that the node `name` uses as labels, or names in attributes such as "bounds". `array` is null
// for a group. All names are paths from the top of the copy.
std::vector<std::string> coordinates_used_by(std::string_view name, const Json& attributes,
                                             const ArrayMetadata* array,
                                             FunctionRef<bool(const std::string&)> is_array);

}  // namespace zarr::core
