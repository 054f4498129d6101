// Gathers the facts about arrays, and walks a hierarchy past its damaged members.
#include "cli/commands/summary.h"

#include "tree/storage.h"
#include "tree/stored_chunks.h"

namespace zarrctl {
namespace {

// Runs `body`. An error of the kind `excuse` only ends it, and leaves unknown what it would have found.
void unless_it_fails_with(core::Kind excuse, core::FunctionRef<void()> body) {
  try {
    body();
  } catch (const core::Error& error) {
    if (error.kind() != excuse) throw;
  }
}

}  // namespace

ArraySummary summarise(core::Array& array) {
  ArraySummary summary;
  summary.metadata = array.layout()->metadata;
  const core::DataType& type = summary.metadata.type;
  unless_it_fails_with(core::Kind::limit, [&] {
    if (!type.is_variable()) summary.memory_bytes = core::byte_count(summary.metadata.shape, type.size);
  });
  unless_it_fails_with(core::Kind::unsupported, [&] {
    const core::Storage storage = core::measure_storage(array);
    summary.stored_chunks = storage.chunks;
    summary.stored_bytes = storage.bytes;
  });
  return summary;
}

std::optional<double> compression_ratio(core::Array& array, const ArraySummary& summary) {
  const core::DataType& type = summary.metadata.type;
  const auto stored_bytes = static_cast<double>(summary.stored_bytes.value_or(0));
  if (type.is_variable() || stored_bytes == 0) return std::nullopt;
  std::optional<double> ratio;
  // Shards with a codec that this build lacks can still be described.
  unless_it_fails_with(core::Kind::unsupported, [&] {
    ratio = static_cast<double>(core::count_stored_elements(array)) * type.size / stored_bytes;
  });
  return ratio;
}

NodeSummary summarise(const std::shared_ptr<core::Hierarchy>& hierarchy, const std::string& path) {
  NodeSummary node;
  if (is_array(*hierarchy, path)) {
    core::Array array(hierarchy, path);
    node.array = summarise(array);
    return node;
  }
  const core::Node group(hierarchy, path, core::NodeKind::group);
  for (const std::string& name : hierarchy->catalog_for_listing().members(group.path())) {
    NodeSummary member;
    try {
      member = summarise(hierarchy, node_path(*hierarchy, core::join_key(path, name)));
    } catch (const core::Error& error) {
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
