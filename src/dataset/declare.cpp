#include "dataset/declare.h"

#include <set>

#include "cf/quantization.h"
#include "dataset/lost_steps.h"
#include "store/deletion.h"
#include "tree/appender.h"
#include "tree/create.h"
#include "tree/tree.h"

namespace zarr::core {
namespace {

void write_group(const std::shared_ptr<Hierarchy>& hierarchy, const Plan::Group& group, int format) {
  const auto add_to = [&](Json& attributes) { group.add_to(attributes); };
  create_group(*hierarchy, group.path, format, IfExists::keep);
  Node node(hierarchy, group.path, NodeKind::group);
  Json wanted = *node.attributes();
  add_to(wanted);
  if (wanted != *node.attributes()) node.edit_attributes(add_to);
}

void write_member(Hierarchy& hierarchy, const Plan::Member& member) {
  const std::string& path = member.variable->path();
  const bool is_new = member.action != Plan::Action::keep;
  NodeRecord record = member.record;
  // The values come before the metadata, so that a variable which is there is whole.
  if (member.values) {
    // Chunks of format 2 are only numbered. After a kill, the attributes show that they are no user's files.
    if (is_new && record.format == 2 &&
        hierarchy.store().create(join_key(path, v2_attributes_file),
                                 as_bytes(print_metadata_file(record.attributes)),
                                 hierarchy.claims().guard_for(path)))
      record.attributes = Json::Object();
    write_array(member.variable->array().snapshot(), nullptr, *input_of(*member.variable, *member.values),
                {.may_wait = false, .is_exclusive = true});
  }
  // Writers of different variables may each bring the same container.
  if (is_new && !create_metadata_files(hierarchy, path, record) &&
      !is_quantization_container(member.record.attributes))
    hierarchy.store().fail(Kind::exists, path, "another writer has just created it");
}

// zarr-python warns of what a killed run left in a group's folder, and a resumed one may have no step left.
void remove_leftovers(Store& store, const Plan& plan) {
  std::set<std::string> folders;
  const auto add_with_parents = [&](std::string_view folder) {
    while (folders.emplace(folder).second) folder = parent_of(folder);
  };
  for (const Plan::Member& member : plan.members) {
    if (member.action == Plan::Action::create) add_with_parents(member.variable->path());
  }
  for (const Plan::Group& group : plan.groups) add_with_parents(group.path);
  for (const std::string& folder : folders) store.remove_leftovers(folder);
}

void remove_replaced(const std::shared_ptr<Hierarchy>& shared, const Plan& plan) {
  Hierarchy& hierarchy = *shared;
  std::set<std::string> replaced;
  for (const Plan::Member& member : plan.members) {
    if (member.action == Plan::Action::replace) replaced.insert(member.variable->path());
  }
  if (replaced.empty()) return;
  for (const std::string& path : replaced) require_only_zarr(hierarchy.store(), path);
  for (const auto& [path, dimension] : plan.growing) {
    if (!Catalog(hierarchy.store()).find_declared(path)) continue;
    Node group(shared, path, NodeKind::group);
    const Contents contents = Contents::load(group, dimension);
    for (const Stepped& one : contents.stepped) {
      if (!replaced.contains(one.variable->path())) continue;
      const std::string home = home_of(contents);
      Claim::require_no_other_holder(hierarchy.store(), home);
      StepLog::forget(hierarchy.store(), path, home, one.variable->path());
    }
  }
  hierarchy.consolidated().clear_place({replaced.begin(), replaced.end()});  // all at once
  for (const std::string& path : replaced) delete_node(hierarchy, path);
}

// A requeued job must change nothing while the first still runs.
void require_no_running_job(const std::shared_ptr<Hierarchy>& hierarchy, const Plan& plan) {
  for (const auto& [path, dimension] : plan.growing) {
    if (!Catalog(hierarchy->store()).find_declared(path)) continue;
    Node group(hierarchy, path, NodeKind::group);
    const Contents contents = Contents::load(group, dimension);
    if (!contents.stepped.empty()) Claim::require_no_other_holder(hierarchy->store(), home_of(contents));
  }
}

// Or another handle's next commit would leave the new variables behind.
void announce_to_appenders(const std::shared_ptr<Hierarchy>& hierarchy, const Plan& plan) {
  for (const std::string& path : plan.joined)
    Node(hierarchy, path, NodeKind::group).edit_attributes([](Json& attributes) {
      record_new_variables(attributes);
    });
}

// Steps that were committed but never published must not disagree with a new variable's.
void publish(const std::shared_ptr<Hierarchy>& hierarchy, const Plan& plan, ChangedNodes nodes) {
  const bool is_unchanged =
      !plan.has_other_attributes && plan.updated.empty() &&
      std::all_of(plan.members.begin(), plan.members.end(),
                  [](const Plan::Member& member) { return member.action == Plan::Action::keep; });
  bool is_published = is_unchanged && !plan.growing.empty();
  std::vector<Amend> amends;
  for (const auto& [path, dimension] : plan.growing) {
    Node group(hierarchy, path, NodeKind::group);
    const Contents contents = Contents::load(group, dimension);
    for (const Stepped& one : contents.stepped) nodes[one.variable->path()];
    amends.push_back(contents.publishing(contents.steps));
    is_published = is_published && !contents.stepped.empty() &&
                   (Claim::is_alive(hierarchy->store(), home_of(contents)) ||
                    contents.are_steps_published(hierarchy->store()));
  }
  // A job that is still running must not be disturbed by the next.
  if (is_published) return;
  hierarchy->consolidated().publish(std::move(nodes), all_of(std::move(amends)));
}

}  // namespace

void write_members(Hierarchy& hierarchy, const Plan& plan) {
  std::vector<std::string> new_paths;
  bool any_thread = true;
  for (const Plan::Member& member : plan.members) {
    if (member.action != Plan::Action::keep) new_paths.push_back(member.variable->path());
    any_thread = any_thread && member.variable->array().layout()->runs_on_any_thread();
  }
  if (!new_paths.empty()) hierarchy.consolidated().clear_place(new_paths);
  hierarchy.for_each_node(
      plan.members.size(), [&](size_t i) { write_member(hierarchy, plan.members[i]); }, any_thread);
}

std::set<std::string> declare(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                              const Schema& schema, IfDeclared if_declared) {
  hierarchy->store().require_writable(path);
  hierarchy->chunks().settle(path);
  Appender::claim(*hierarchy, path);
  const Plan plan = make_plan(hierarchy, path, schema, if_declared);
  if (if_declared == IfDeclared::keep && plan.has_other_attributes) require_no_running_job(hierarchy, plan);
  for (const std::string& dataset : plan.joined) Appender::claim(*hierarchy, dataset);
  create_root(*hierarchy, plan.format);
  remove_leftovers(hierarchy->store(), plan);
  remove_replaced(hierarchy, plan);
  ChangedNodes nodes;
  for (const Plan::Member& member : plan.members) nodes[member.variable->path()];

  announce_to_appenders(hierarchy, plan);
  for (const Plan::Group& group : plan.groups) {
    write_group(hierarchy, group, plan.format);
    nodes[group.path];
  }
  write_members(*hierarchy, plan);
  // They are in their stored form, and the groups have recorded whose coordinates they are.
  for (const auto& update : plan.updated)
    update.first->array().Node::edit_attributes([&](Json& attributes) { attributes.merge(update.second); });
  publish(hierarchy, plan, std::move(nodes));
  return plan.joined;
}

}  // namespace zarr::core
