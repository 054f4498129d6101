// What info and tree tell about arrays and hierarchies.
#pragma once

#include "cli/stores.h"

namespace zarrctl {

struct ArraySummary {
  ArrayMetadata metadata;
  std::optional<int64_t> memory_bytes;   // unknown for strings of any length, and past an int64
  std::optional<int64_t> stored_chunks;  // these two are unknown if the store cannot list, or is netCDF
  std::optional<int64_t> stored_bytes;
};

// A node and all below it.
struct NodeSummary {
  std::string name = {};
  std::optional<ArraySummary> array = {};
  std::vector<NodeSummary> members = {};
  std::string fault = {};  // why it cannot be read, if so
};

// Throws only for a fault of the node itself.
NodeSummary summarise(Node& node);

// Prints the faults to standard error, and returns the exit status.
int report_faults(const NodeSummary& node);

}  // namespace zarrctl
