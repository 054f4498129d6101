#include "copy/committed.h"

#include "dataset/lost_steps.h"
#include "dataset/ragged.h"

namespace zarr::core {
namespace {

using CommittedMembers = std::map<std::string, Committed::Member>;

Committed::Member cut_to(Array& array, const Growth& growth) {
  NodeRecord record = *array.record();
  Shape shape = array.stored_shape();
  if (std::exchange(shape[growth.axis], growth.committed) != growth.committed)
    set_shape(record.document, array.layout()->metadata, shape);
  return {std::move(record), growth};
}

CommittedMembers committed_steps(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path) {
  Node group(hierarchy, path, NodeKind::group);
  const Contents contents = Contents::load(group);
  try {
    contents.require_agreement(hierarchy->store());
  } catch (const Error& error) {
    // A writer may have finished its commit since the lengths were read.
    if (!error.is_unreadable() || Contents::load(group).steps <= contents.steps) throw;
  }
  const int64_t steps = count_whole_steps(hierarchy->store(), contents);
  CommittedMembers members;
  if (contents.stepped.empty()) return members;
  const std::string home = home_of(contents);
  for (const Stepped& one : contents.stepped) {
    members.emplace(one.variable->path(),
                    cut_to(one.variable->array(), {one.axis, steps, one.variable->needs_cftime(), {home}}));
  }
  return members;
}

CommittedMembers committed_rows(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path) {
  Ragged ragged(hierarchy, path);
  const int64_t rows = ragged.rows();
  NodeRecord group = *ragged.group().record();
  group.attributes.set("length", rows);
  CommittedMembers members{{path, {std::move(group)}}};
  std::vector<std::string> homes{path};
  for (const RaggedField& field : ragged.fields())
    homes.insert(homes.end(), {join_key(path, field.offsets), join_key(path, field.data)});
  const auto cut = [&](const std::string& name, int64_t length) {
    Array array(hierarchy, join_key(path, name));
    members.emplace(array.path(), cut_to(array, {0, length, false, homes}));
  };
  for (const RaggedField& field : ragged.fields()) {
    cut(field.offsets, rows + 1);
    cut(field.data, ragged.offsets(field.name, rows, 0)[0]);
  }
  return members;
}

}  // namespace

void Committed::add(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                    const NodeRecord& group) {
  try {
    if (is_ragged_group(group)) {
      members.merge(committed_rows(hierarchy, path));
    } else if (!growing_among(recorded_dimensions(group.attributes)).empty()) {
      members.merge(committed_steps(hierarchy, path));
    }
  } catch (const Error& error) {
    // What is not sound is copied as it is.
    if (!error.is_unreadable() && error.kind() != Kind::not_found && error.kind() != Kind::wrong_kind) throw;
  }
}

}  // namespace zarr::core
