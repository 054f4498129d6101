// Which nodes a copy takes, and what each becomes.
#pragma once

#include "copy/array_view.h"
#include "copy/committed.h"
#include "copy/metadata.h"

namespace zarr::core {

struct CopiedNode {
  std::string name;  // its path from the top of the copy
  NodeRecord record;
  std::optional<ArraySnapshot> source = {};  // these two are for an array
  std::optional<CopiedArray> array = {};
  std::optional<Growth> growth = {};
  bool is_consolidated = false;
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
// source's.
std::vector<CopiedNode> find_copied_nodes(CopyRequest request, int format_there);

// The arrays that the node `name` uses as coordinates, bounds or grid mappings. `array` is null for a group.
// All names are paths from the top of the copy.
std::vector<std::string> coordinates_used_by(std::string_view name, const Json& attributes,
                                             const ArrayMetadata* array,
                                             FunctionRef<bool(const std::string&)> is_array);

}  // namespace zarr::core
