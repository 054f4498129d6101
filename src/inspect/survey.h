// Finds the nodes of a store by their own metadata files, and goes on past whatever is damaged.
#pragma once

#include "inspect/findings.h"
#include "inspect/listed_array.h"

namespace zarr::core {

struct SurveyedNode {
  std::optional<NodeRecord> record;  // empty if its metadata file is damaged
  std::optional<ListedArray> array;
  bool is_sound = true;  // all its metadata files could be read
};

struct Survey {
  std::map<std::string, SurveyedNode> nodes;
  std::set<std::string> unfinished_copies;  // the nodes that they go to
  std::vector<std::string> temporaries;     // the keys that a listing showed
};

// Throws Kind::not_found if nothing at `root` belongs to a Zarr store.
Survey survey_store(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& root, Findings& findings,
                    Meter& meter);

}  // namespace zarr::core
