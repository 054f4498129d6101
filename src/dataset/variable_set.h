// The variables of one side of a comparison, with what their numbers mean and what locates them.
#pragma once

#include "cf/encoding.h"
#include "tree/array.h"

namespace zarr::core {

// The values of an array that lie in a window.
struct VariablePart {
  static VariablePart whole(ArraySnapshot array, Json attributes);

  std::optional<size_t> axis_of(std::string_view dimension) const;
  bool is_index() const { return dimensions.size() == 1 && dimensions[0] == name_of(path); }
  // `first` is counted from the window's start.
  VariablePart slice(size_t axis, int64_t first, int64_t count) const;
  // As if the array had this shape, with all of it in the window.
  VariablePart reshaped(const Shape& shape) const;
  int64_t bytes() const;

  std::string path;  // from which the names in its attributes are resolved
  ArraySnapshot array;
  Box window;
  std::vector<std::string> dimensions;
  Json attributes;
  std::shared_ptr<const Layout> described_by = {};  // what the attributes belong to, if not to `array`
  Encoding encoding = {};
  std::optional<size_t> added_axis = {};  // of length 1, which the window has and the array lacks
};

// A name by which one variable relies on another.
struct Reliance {
  std::string name;
  bool is_dimension = false;
  bool is_coordinate = false;  // a dimension, or listed as a coordinate
  bool locates = false;        // as in Reference
};

std::vector<Reliance> reliances_of(const VariablePart& variable);

// Parts stay where they are for as long as the set lives.
class VariableSet {
 public:
  VariableSet(std::shared_ptr<Hierarchy> hierarchy, std::string top, std::vector<VariablePart> members);
  // With all readable arrays at and below `top`.
  static VariableSet load(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& top);

  Store& store() const { return hierarchy_->store(); }
  // By their paths from the top.
  const std::map<std::string, VariablePart>& members() const { return members_; }
  const VariablePart* find(std::string_view name) const;
  std::string path_of(std::string_view name) const { return join_key(top_, name); }
  // Empty for a path that is not at or below the top.
  std::optional<std::string> name_at(std::string_view path) const;

  // What `reliance` stands for, for a variable at `path` that is like `user`; or null. It may be no member,
  // such as the coordinate of a group above.
  const VariablePart* follow(std::string_view path, const VariablePart& user, const Reliance& reliance);

 private:
  void find_encoding(VariablePart& variable, VariableRole role);
  const VariablePart* open(const std::string& path, const VariablePart& user);

  std::shared_ptr<Hierarchy> hierarchy_;
  std::string top_;
  std::map<std::string, VariablePart> members_;
  std::map<std::string, std::optional<VariablePart>> others_;  // by their paths in the store
  std::map<std::string, Json> groups_;                         // their attributes, likewise
};

}  // namespace zarr::core
