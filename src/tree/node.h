// What open arrays and groups share: their metadata files, kept current, and their attributes.
#pragma once

#include <array>

#include "tree/attribute_holder.h"
#include "tree/hierarchy.h"

namespace zarr::core {

// Which of this process's changes make a node read its metadata files again. A deletion counts as a
// change of attributes.
enum class Follow { all, attributes, only_its_own };

// Whether an error about a group in place of an array names its members, for which they must be listed.
enum class Advice { give, spare };

// Invariant: record() is never older than the last change of this process that the node follows.
class Node : public AttributeHolder {
 public:
  // Throws Kind::not_found or Kind::wrong_kind, saying what is there.
  Node(std::shared_ptr<Hierarchy> hierarchy, std::string path, NodeKind kind, Follow follow = Follow::all,
       Advice advice = Advice::give);
  // Takes the metadata on trust.
  Node(std::shared_ptr<Hierarchy> hierarchy, std::string path, NodeRecord record, Follow follow);

  Hierarchy& hierarchy() const { return *hierarchy_; }
  const std::shared_ptr<Hierarchy>& shared_hierarchy() const { return hierarchy_; }
  Store& store() const { return hierarchy_->store(); }
  const std::string& path() const { return path_; }
  // For changing its metadata files.
  Guard metadata_guard() const { return hierarchy_->claims().guard_for(path_); }
  Follow follows() const { return follow_; }

  // Read again if this process has changed the node's metadata files since.
  std::shared_ptr<const NodeRecord> record();
  // Reads them again in any case.
  void reload();
  // For a caller that will rely on the stored lengths: waits for this store's queued commits first.
  void reload_after_commits();

  std::shared_ptr<const Json> attributes() override;
  // Under the store's guard.
  void edit_attributes(FunctionRef<void(Json&)> edit) override;
  void edit_attributes_under(const Claim* claim, FunctionRef<void(Json&)> edit);
  // Of the file that holds them.
  std::string attributes_key();
  void locate(Error& error) const override { error.locate(store().name(), path_); }

 protected:
  void replace_record(NodeRecord record);
  // Returns the record before and after.
  std::array<std::shared_ptr<const NodeRecord>, 2> replace_document(Json document);

 private:
  using Stamps = std::array<Stamp, 3>;
  struct Loaded {
    Stamps stamps;
    NodeRecord record;
  };
  Stamps take_stamps() const;
  std::shared_ptr<const Loaded> load(Advice advice = Advice::give);

  std::shared_ptr<Hierarchy> hierarchy_;
  std::string path_;
  NodeKind kind_;
  Follow follow_;
  Mutex mutex_;
  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace zarr::core
