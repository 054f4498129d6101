// Changes to the tree of nodes: creating, deleting and moving them. Paths are normal.
#pragma once

#include "tree/hierarchy.h"

namespace zarr::core {

// Checks that a node may be put at `path`, and returns its format: `wanted`, or if that is 0 the
// format of the groups above, or 3.
int choose_format(Hierarchy& hierarchy, const std::string& path, int wanted);

// Creates the groups above as needed. Returns false, and changes nothing, if a node is there.
bool create_node(Hierarchy& hierarchy, const std::string& path, const NodeRecord& record);

// The steps of create_node(), for callers that check many nodes before they create one.
void check_place(Store& store, const std::string& path, int format);
// Throws if the record or its name would be refused. Asks nothing of the store.
void check_storable(Store& store, const std::string& path, const NodeRecord& record);
// Chunks that lie where no array is.
enum class Orphans { refuse, ignore };
// False if a node is there. Otherwise as check_storable().
bool is_vacant(Store& store, const std::string& path, const NodeRecord& record, Orphans orphans);
bool create_metadata_files(Hierarchy& hierarchy, const std::string& path, const NodeRecord& record);

void delete_node(Hierarchy& hierarchy, const std::string& path);
// Throws what move_node() would before it changes anything.
void check_move(Hierarchy& hierarchy, const std::string& from, const std::string& to);
void move_node(Hierarchy& hierarchy, const std::string& from, const std::string& to);

}  // namespace zarr::core
