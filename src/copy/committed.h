// What is committed of the datasets and ragged arrays that a copy takes.
#pragma once

#include <map>

#include "dataset/relations.h"

namespace zarr::core {

// An array of a dataset's steps or a ragged array's rows. A writer that was killed, or still runs, may have
// stored a greater length, and values past either.
struct Growth {
  size_t axis;
  int64_t committed;
  bool needs_cftime = false;            // xarray cannot open a group that has such times, but none of them
  std::vector<std::string> homes = {};  // the arrays where a writer's claim may lie
};

struct Committed {
  struct Member {
    NodeRecord record;  // with the committed length
    std::optional<Growth> growth = {};
  };
  std::map<std::string, Member> members;  // by their paths; also a ragged array's group

  // Adds the members of the group at `path`, if it is a sound dataset that grows or a ragged array. Where
  // lengths differ and no unfinished commit explains it, they are somebody's data, and nothing is added.
  void add(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path, const NodeRecord& group);
};

}  // namespace zarr::core
