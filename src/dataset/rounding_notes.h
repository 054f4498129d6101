// The metadata of the variables that a schema rounds.
#pragma once

#include <set>

#include "cf/quantization.h"
#include "dataset/schema.h"

namespace zarr::core {

// Serves one plan. All paths lead from the store's root.
class RoundingNotes {
 public:
  // The schema's own group lies at `root`.
  RoundingNotes(Store& store, const std::string& root, const Schema& schema)
      : store_(store), root_(root), schema_(schema) {}

  // Adds to the attributes of a variable that is to be created.
  void describe_new(const std::string& path, const DeclaredVariable& declared, const Compression& inherited,
                    NodeRecord& record);
  // A killed run may have created a variable, but not yet the container that it names.
  void note_kept(const std::string& path, const Json& attributes);

  // The path and the declaration of the container that the group's variables name, if it is not there yet.
  std::optional<std::pair<std::string, DeclaredVariable>> take_new_container(const std::string& group);

 private:
  const ContainerChoice& container_of(const std::string& group);
  const DeclaredVariable* find_declared(const std::string& path) const;
  bool is_forbidden(const std::string& path);

  Store& store_;
  const std::string& root_;
  const Schema& schema_;
  std::map<std::string, ContainerChoice> containers_;  // by group
  std::set<std::string> named_containers_;             // by group too
  std::optional<std::set<std::string>> forbidden_;
};

}  // namespace zarr::core
