// What open arrays and groups share: their documents, kept current, and their attributes.
#pragma once

#include <array>

#include "node/hierarchy.h"

namespace zarr::core {

class Node {
 public:
  // Throws Kind::not_found or Kind::wrong_kind, saying what is there.
  Node(std::shared_ptr<Hierarchy> hierarchy, std::string path, NodeKind kind);

  Hierarchy& hierarchy() const { return *hierarchy_; }
  Store& store() const { return hierarchy_->store(); }
  const std::string& path() const { return path_; }

  // Read again if this process has changed the node's documents since.
  std::shared_ptr<const NodeRecord> record();
  // Reads them again in any case.
  void reload();

  // Runs edit(the stored attributes) under the store's guard.
  void edit_attributes(FunctionRef<void(Json&)> edit);

  // Runs `body`, naming the store and this node in its errors.
  template <class Body>
  decltype(auto) at(const Body& body) const {
    return store().at(path_, body);
  }

 private:
  struct Loaded {
    std::array<Stamp, 3> stamps;
    NodeRecord record;
  };
  std::shared_ptr<const Loaded> load();

  std::shared_ptr<Hierarchy> hierarchy_;
  std::string path_;
  NodeKind kind_;
  Mutex mutex_;
  std::shared_ptr<const Loaded> loaded_;
};

}  // namespace zarr::core
