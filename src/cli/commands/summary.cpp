// Gathers the facts about arrays, and walks a hierarchy past its damaged members.
#include "cli/commands/summary.h"

#include <algorithm>

#include "cli/failure.h"

namespace zarrctl {
namespace {

// False if `status` is the excuse, and throws for any other failure.
bool succeeded(zarr_status status, zarr_status excuse) {
  if (status != excuse) check(status);
  return status == ZARR_OK;
}

}  // namespace

ArraySummary summarise(zarr_array* array) {
  ArraySummary summary;
  summary.data_type = take(get<char*>(zarr_array_data_type, array));
  summary.shape = per_axis(zarr_array_shape, array);
  summary.dimension_names = take(get<zarr_names*>(zarr_array_dimension_names, array));
  int64_t bytes = 0;
  int64_t chunks = 0;
  if (get<size_t>(zarr_array_element_bytes, array) != 0 &&
      succeeded(zarr_array_memory_bytes(array, &bytes), ZARR_LIMIT)) {
    summary.memory_bytes = bytes;
  }
  if (succeeded(zarr_array_storage(array, &chunks, &bytes), ZARR_UNSUPPORTED)) {
    summary.stored_chunks = chunks;
    summary.stored_bytes = bytes;
  }
  return summary;
}

std::optional<double> compression_ratio(zarr_array* array, const ArraySummary& summary) {
  const auto element_bytes = static_cast<double>(get<size_t>(zarr_array_element_bytes, array));
  const auto stored_bytes = static_cast<double>(summary.stored_bytes.value_or(0));
  if (element_bytes == 0 || stored_bytes == 0) return std::nullopt;
  int64_t elements = 0;
  const zarr_status status = zarr_array_stored_elements(array, &elements);
  // Shards with a codec that this build lacks can still be described.
  if (!succeeded(status, ZARR_UNSUPPORTED)) return std::nullopt;
  return static_cast<double>(elements) * element_bytes / stored_bytes;
}

NodeSummary summarise(zarr_store* store, const std::string& path) {
  NodeSummary node;
  if (is_array(store, path)) {
    node.array = summarise(open_array(store, path).get());
    return node;
  }
  for (const std::string& name : take(get<zarr_names*>(zarr_group_list, open_group(store, path).get()))) {
    NodeSummary member;
    try {
      member = summarise(store, member_path(path, name));
    } catch (const std::runtime_error& error) {
      member.fault = error.what();
    }
    member.name = name;
    node.members.push_back(std::move(member));
  }
  return node;
}

int report_faults(const NodeSummary& node) {
  int status = node.fault.empty() ? 0 : exit_failure;
  if (status != 0) print_error(node.fault);
  for (const NodeSummary& member : node.members) status = std::max(status, report_faults(member));
  return status;
}

}  // namespace zarrctl
