// Dimensions, and the attribute that records what the arrays themselves cannot tell of them.
#pragma once

#include <map>

#include "base/json/json.h"

namespace zarr::core {

struct Dimension {
  static constexpr int64_t no_shards = -1;

  int64_t length = 0;
  bool grows = false;
  int64_t chunk = 0;        // for new variables; 0 for the default, and -1 for all
  int64_t shard = 0;        // 0 for the default, or no_shards
  int64_t revision = 0;     // changes when variables join a growing dimension
  int64_t found_chunk = 0;  // of the variables that are there; 0 if they differ
  int found_weight = 0;     // how much those variables count
};

using Dimensions = std::map<std::string, Dimension, std::less<>>;

// A length, or an object as in a schema. Throws Kind::corrupt.
Dimension parse_dimension(const Json& json);
// Throws Kind::invalid_argument.
void check_dimension(const Dimension& dimension);

// From a group's attributes. A record that cannot be read counts as none.
Dimensions recorded_dimensions(const Json& attributes);
// Replaces the records of these dimensions, and keeps the others.
void record_dimensions(Json& attributes, const Dimensions& dimensions);

void record_new_variables(Json& attributes);
// Of the growing dimension.
int64_t recorded_revision(const Json& attributes);

// "" if none grows.
std::string growing_among(const Dimensions& dimensions);

}  // namespace zarr::core
