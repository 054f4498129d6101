// Reading, writing and refreshing consolidated metadata in a store.
#pragma once

#include <functional>
#include <map>

#include "tree/catalog.h"
#include "tree/reach.h"

namespace zarr::core {

// How much may have changed. Publishing no more than that keeps a change of attributes from making one
// array of a dataset longer than the others.
enum class Extent { attributes, node, all_below };

struct NodeChange {
  Extent extent = Extent::node;
  Json array_document = {};  // if that is all that changed, and is known; it need then not be read
  Json withdrawn = {};  // the entries that an array had before its attributes changed, by their holders' keys

  // If nothing else has changed since the array was last published.
  struct Length {
    int format;
    size_t axis;
    int64_t value;
  };
  std::optional<Length> length = {};
};
using ChangedNodes = std::map<std::string, NodeChange>;

// Is given a node's path and metadata. It may change what is published, or return false to leave it out.
using Amend = std::function<bool(const std::string&, Json&)>;

Amend all_of(std::vector<Amend> amends);
// Gives each of these arrays `length` along its axis, and leaves out those that have no axis.
Amend with_length(std::map<std::string, std::optional<size_t>> axes, int64_t length);

// The entries of the root's consolidated metadata, its own included. Null if it has none.
std::shared_ptr<const MetadataFiles> read_consolidated(Store& store);

// Writes the consolidated metadata of a group from all its nodes.
void consolidate(Store& store, const std::string& group, const Claims& claims, const Amend& amend = {});

// Updates the changed nodes' entries in every copy at or above them. Other entries stay as they are,
// so the cost follows the changes, and another writer's unfinished work is not published early. Returns
// whether the root has a copy. With `refusal`, an unclaimed copy that cannot be guarded is passed over, and
// its error is kept there.
bool refresh_consolidated(const Reach& reach, const ChangedNodes& changed, const Claims& claims,
                          const Amend& amend, std::optional<Error>* refusal = nullptr,
                          const Claim* claim = nullptr);

// Takes the nodes, with all below them, out of every copy above them. It writes nothing where they are not
// listed, and then costs no more in a large store. Returns those that were listed, each as
// NodeChange::withdrawn.
std::map<std::string, Json> withdraw_consolidated(const Reach& reach, std::span<const std::string> paths,
                                                  const Claims& claims);
// Whether that would write anything.
bool is_listed(const Reach& reach, const std::string& path);
// As withdraw_consolidated() for a whole store, and the groups that enclose it.
void withdraw_store(Store& store);

}  // namespace zarr::core
