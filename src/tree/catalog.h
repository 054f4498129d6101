// Finds nodes by their metadata files: in the store, or in a snapshot of consolidated metadata.
#pragma once

#include <memory>
#include <optional>

#include "metadata/consolidated.h"
#include "tree/metadata_file.h"

namespace zarr::core {

// The values are those of zarr_kind.
enum class NodeKind { array = 1, group };

struct NodeRecord {
  NodeKind kind;
  int format;
  Json document;
  Json attributes = Json::Object();
  bool implicit = false;  // a group that has members but no metadata file
  size_t digest = 0;      // of the text of `document`, if it was read from its own file

  static NodeRecord of_format_3(Json document);
  static NodeRecord new_group(int format);
  std::string_view metadata_file_name() const;
};

class Catalog {
 public:
  explicit Catalog(Store& store, std::shared_ptr<const MetadataFiles> snapshot = nullptr, size_t threads = 1)
      : store_(store), snapshot_(std::move(snapshot)), threads_(threads) {}

  // Only a node with a metadata file of its own. Format 3 wins where both are present, unless `only_v2`.
  std::optional<NodeRecord> find_declared(const std::string& path, bool only_v2 = false) const;
  // Also an implicit group, except at the root.
  std::optional<NodeRecord> find(const std::string& path) const;
  // Throws as fail_missing() does.
  NodeRecord require(const std::string& path) const;

  // The format of the node at `path` or, within `depth` levels, of one below it; 0 if there is none.
  int format_at_or_below(const std::string& path, int depth) const;

  std::vector<std::string> members(const std::string& path) const;
  // Full paths, each before its members.
  std::vector<std::string> descendants(const std::string& path) const;

  // The end of a message: "; its members are ...", or nothing if they cannot be listed.
  std::string describe_members(const std::string& path) const;
  // Throws Kind::not_found, saying what is there or nearby.
  [[noreturn]] void fail_missing(const std::string& path) const;

 private:
  std::optional<Json> document(const std::string& key, size_t* digest = nullptr) const;
  std::vector<std::string> folders(const std::string& path) const;
  std::vector<std::string> folders_for_hint(const std::string& path) const;
  bool is_member(const std::string& path) const;
  std::string suggest_member(const std::string& path) const;
  bool may_have_members(const std::string& path) const;
  std::string describe_surroundings(const std::string& path) const;

  Store& store_;
  std::shared_ptr<const MetadataFiles> snapshot_;
  size_t threads_;  // for listing
};

}  // namespace zarr::core
