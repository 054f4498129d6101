// The groups whose consolidated metadata describes the nodes of an open store.
#pragma once

#include "tree/claims.h"

namespace zarr::core {

// A store may have been opened at the folder of an array or a subgroup. Then the groups above that folder
// describe its nodes too, and all are reached through the store that encloses them.
class Reach {
 public:
  // The store alone. It must outlive the result.
  explicit Reach(Store& store) : store_(store) {}
  // Asks what encloses it.
  static Reach around(Store& store);
  // For a node that is reached through a link: the hierarchy that holds the link, and that which holds the
  // node. In these, the node is the root.
  static std::vector<Reach> through_links(Store& store, const std::string& path);

  Store& store() const { return outer_ ? *outer_ : store_; }
  bool is_wider() const { return outer_ != nullptr; }
  // Where the open store's root lies in store().
  const std::string& folder() const { return folder_; }
  std::string outer_path(std::string_view path) const { return join_key(folder_, path); }

  // These take paths in store().
  bool is_inside(std::string_view path) const { return is_within(path, folder_); }
  Guard guard_for(const Claims& claims, std::string_view group) const {
    return claims.guard_for(is_inside(group) ? relative_to(group, folder_) : "");
  }
  // Whether the group may have consolidated metadata that concerns the open store. It takes no lock.
  bool may_have_copy(const std::string& group, int format) const;

 private:
  Reach(Store& store, Store::Enclosure enclosure)
      : store_(store), outer_(std::move(enclosure.store)), folder_(std::move(enclosure.folder)) {}

  Store& store_;
  std::shared_ptr<Store> outer_;
  std::string folder_;
};

// Of the file that holds a group's consolidated metadata, if it has any.
std::string holder_key(const std::string& group, int format);

}  // namespace zarr::core
