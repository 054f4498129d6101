// Checks a schema against itself and the store, and says what must be written. It writes nothing.
#pragma once

#include <set>

#include "dataset/contents.h"
#include "dataset/schema.h"

namespace zarr::core {

// What becomes of a variable that is there already. One that is kept must agree with the schema. `share`
// keeps only what locates others, such as coordinates and their bounds.
enum class IfDeclared { fail, share, keep, replace };

struct Plan {
  struct Group {
    void add_to(Json& stored_attributes) const;

    std::string path;
    Json attributes;
    Dimensions dimensions;                 // to be recorded
    std::vector<std::string> coordinates;  // to be listed on the group
    Json records = Json::Object();         // of its variables' attributes
  };

  enum class Action { create, replace, keep };
  struct Member {
    std::shared_ptr<Variable> variable;
    NodeRecord record;
    Action action;
    std::shared_ptr<const DeclaredValues> values;  // null if there are none to write
    bool is_plain_data =
        false;  // neither a coordinate, bounds nor times for cftime, and it makes no other variable one
  };

  int format = 0;
  std::vector<Group> groups;  // each before its members
  std::vector<Member> members;
  // Variables that are there already, each with the attributes that it is to be given.
  std::vector<std::pair<std::shared_ptr<Variable>, Json>> updated;
  bool has_other_attributes = false;           // than a group or a variable that is there already
  std::map<std::string, std::string> growing;  // the growing dimension of each group that has one
  std::set<std::string> joined;                // those of them whose stepped variables get company
};

// A group as a plan has found it.
struct KnownGroup {
  bool has_coordinate(std::string_view name) const {
    return std::binary_search(coordinates.begin(), coordinates.end(), name);
  }

  Contents contents;
  Json attributes;
  std::vector<std::string> coordinates;  // by name, sorted
};
using KnownGroups = std::map<std::string, KnownGroup>;  // by path

// With `known`, groups are taken from there, or added to it without their data variables. Such a plan is
// right only for new data variables.
Plan make_plan(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path, const Schema& schema,
               IfDeclared if_declared, KnownGroups* known = nullptr);

// `values` must outlive the result.
std::unique_ptr<WriteInput> input_of(Variable& variable, const DeclaredValues& values);

}  // namespace zarr::core
