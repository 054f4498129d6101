// What info and tree tell about arrays and hierarchies.
#pragma once

#include <optional>

#include "cli/handles.h"

namespace zarrctl {

struct ArraySummary {
  std::string data_type;
  Shape shape;
  Words dimension_names;
  std::optional<int64_t> memory_bytes;   // unknown for strings of any length, and past an int64
  std::optional<int64_t> stored_chunks;  // these two are unknown if the store cannot list
  std::optional<int64_t> stored_bytes;
};

ArraySummary summarise(zarr_array* array);

// The bytes that the stored chunks hold, over the bytes that they take. Chunks that were never written, and
// the padding of edge chunks, do not count.
std::optional<double> compression_ratio(zarr_array* array, const ArraySummary& summary);

// A node and all below it.
struct NodeSummary {
  std::string name;
  std::optional<ArraySummary> array;
  std::vector<NodeSummary> members;
  std::string fault;  // why it cannot be read, if so
};

// Throws only for a fault of the node at `path` itself.
NodeSummary summarise(zarr_store* store, const std::string& path);

// Prints the faults to standard error, and returns the exit status.
int report_faults(const NodeSummary& node);

}  // namespace zarrctl
