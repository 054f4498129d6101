// Gathers the facts about arrays, and walks a hierarchy past its damaged members.
#include "cli/commands/summary.h"

#include "tree/storage.h"

namespace zarrctl {
namespace {

ArraySummary summarise_array(Array& array) {
  ArraySummary summary;
  summary.metadata = array.layout()->metadata;
  const DataType& type = summary.metadata.type;
  if (!type.is_variable())
    summary.memory_bytes =
        unless_refused([&] { return byte_count(summary.metadata.shape, type.size); }, Kind::limit);
  if (const netcdf::SourceStore* files = netcdf::files_of(array.hierarchy())) {
    if (const std::string fault = files->fault_of(array.path()); !fault.empty())
      throw Error(Kind::unsupported, fault);
    return summary;  // libnetcdf does not tell what one variable takes
  }
  if (const auto storage = unless_refused([&] { return measure_storage(array); }, Kind::unsupported)) {
    summary.stored_chunks = storage->chunks;
    summary.stored_bytes = storage->bytes;
  }
  return summary;
}

}  // namespace

NodeSummary summarise(Node& node) {
  if (auto* array = dynamic_cast<Array*>(&node)) return {.array = summarise_array(*array)};
  NodeSummary group;
  for (const std::string& name : node.hierarchy().catalog_for_listing().members(node.path())) {
    NodeSummary member;
    try {
      member = summarise(*open_node(node.shared_hierarchy(), join_key(node.path(), name)));
    } catch (const Error& error) {
      member.fault = error.what();
    }
    member.name = name;
    group.members.push_back(std::move(member));
  }
  return group;
}

int report_faults(const NodeSummary& node) {
  int status = node.fault.empty() ? 0 : exit_failure;
  if (status != 0) print_error(node.fault);
  for (const NodeSummary& member : node.members) status = std::max(status, report_faults(member));
  return status;
}

}  // namespace zarrctl
