// What a dataset's group holds: its variables and dimensions, and how many steps are committed.
#pragma once

#include <map>

#include "dataset/dimensions.h"
#include "dataset/variable.h"

namespace zarr::core {

using Variables = std::map<std::string, std::shared_ptr<Variable>, std::less<>>;  // by their paths

// A variable on the growing dimension.
struct Stepped {
  std::shared_ptr<Variable> variable;
  size_t axis;
  int64_t stored_length;
};

// The growing dimensions of `group` and the groups above it, each with its group.
std::map<std::string, std::string> growing_from(Hierarchy& hierarchy, std::string group);

// Tells each variable that holds bounds the attributes of its coordinate.
void link_bounds(const Variables& variables);
// The same for a variable that was opened alone. Reads its group only if it looks like bounds of times.
void link_if_bounds(const Node& root, const std::shared_ptr<Variable>& variable);

struct Contents {
  // `chosen` is the growing dimension, or "" to find out. Variables in `known` are brought up to date
  // and kept, so that handles on them go on working.
  static Contents load(Node& group, std::string_view chosen = "", const Variables& known = {});

  // Takes in a new data variable on known dimensions. Returns null unless it has steps.
  const Stepped* insert(const std::shared_ptr<Variable>& variable);

  // Throws Kind::corrupt if the stepped variables differ in length, unless a commit that was cut short or
  // is under way, or a crash, explains it. Otherwise the longer ones hold somebody's data, and must not be
  // cut.
  void require_agreement(Store& store) const;
  // Whether the root's consolidated metadata gives each stepped variable at least `steps`.
  bool are_steps_published(Store& store) const;
  std::vector<std::string> dimension_names() const;
  // The variables of the group itself that are coordinates, by name.
  std::vector<std::string> coordinate_names(const Json& group_attributes) const;

  // Makes the consolidated metadata give `length` steps.
  Amend publishing(int64_t length) const;

  std::string path;
  Variables variables;  // of the group itself
  std::map<std::string, Error> unreadable;
  Dimensions dimensions;

  std::string growing;  // "" if none grows
  bool growing_is_recorded = false;
  std::optional<std::string> stepped_above;  // the group above that the growing dimension belongs to
  std::map<std::string, int64_t>
      namesakes;                 // subgroups with a dimension of that name that is their own, by its length
  std::vector<Stepped> stepped;  // also of subgroups
  int64_t steps = 0;             // the shortest of their lengths
};

}  // namespace zarr::core
