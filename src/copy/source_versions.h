// Notices any change of a copy's source: between an interrupted run and the next, and within one run.
//
// The version of an array sums up its metadata and, for each stored chunk, what the store changes with the
// bytes: a file's change time and inode, an ETag, a zip entry's CRC. No chunk is read for it.
// But xarray's append writes static variables again, so small ones in a folder are also known by their bytes.
#pragma once

#include "copy/nodes.h"

namespace zarr::core {

class SourceVersions {
 public:
  // Whatever is read after this returns belongs to these versions, or else require_unchanged() throws. All
  // arguments must outlive this object.
  SourceVersions(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
                 const std::vector<bool>& skipped);

  // A text for each node. It is empty if the store cannot vouch for the node's values, or none are copied.
  std::vector<std::string> texts() const;

  // Throws Kind::io. Steps and rows that were appended are no change.
  void require_unchanged() const;

  // Sums over the chunks, in any order.
  struct Version {
    uint64_t inner = 0;
    uint64_t open_ended = 0;  // those that an append would change
  };

 private:
  bool is_same(const CopiedNode& node, const Version& before, const Version& now) const;
  bool is_explained_by_appends(const CopiedNode& node) const;

  const CopyRequest& request_;
  const std::vector<CopiedNode>& nodes_;
  std::vector<std::optional<Version>> versions_;  // by node
  std::vector<std::optional<Version>> contents_;  // likewise
};

// The version of some local files. With `waits` it returns only once a further change is sure to alter it.
uint64_t version_of_files(std::span<const std::string> paths, bool waits);

[[noreturn]] void fail_changed_source(const Store& store, std::string_view path);

}  // namespace zarr::core
