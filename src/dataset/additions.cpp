#include "dataset/additions.h"

#include <bit>

#include "dataset/declare.h"
#include "tree/outline.h"

namespace zarr::core {
namespace {

// Each addition is published at once while that is cheap, or the run is short. After that only every
// doubling is, and the next commit, flush or close.
constexpr size_t most_listed_at_once = 128;
constexpr size_t most_additions_at_once = 8;

}  // namespace

AdditionRun::AdditionRun(std::shared_ptr<Hierarchy> hierarchy, std::string path, int format,
                         std::set<std::string> announced)
    : hierarchy_(std::move(hierarchy)),
      path_(std::move(path)),
      format_(format),
      announced_(std::move(announced)),
      listed_(count_listed()) {}

size_t AdditionRun::count_listed() const {
  const auto root = read_outline_if_readable(hierarchy_->store(), holder_key("", format_));
  return root && root->listed ? root->listed->size() : 0;
}

bool AdditionRun::is_store_unchanged() const {
  return count_listed() == listed_ && std::all_of(known_.begin(), known_.end(), [&](const auto& group) {
           const auto record = find_outlined(hierarchy_->store(), group.first);
           return record && record->attributes == group.second.attributes;
         });
}

bool AdditionRun::only_adds(const Plan& plan, const Contents& contents) const {
  const auto is_ours = [&](const auto& growing) {
    return growing.first == contents.stepped_above.value_or(path_) && growing.second == contents.growing;
  };
  const auto stays = [&](const Plan::Group& group) {
    const auto known = known_.find(group.path);
    if (known == known_.end()) return false;
    Json attributes = known->second.attributes;
    group.add_to(attributes);
    return attributes == known->second.attributes;
  };
  const auto fits = [&](const Plan::Member& member) {
    Variable& variable = *member.variable;
    const auto names = variable.dimensions();
    const auto is_known = [&](const std::string& name) { return contents.dimensions.contains(name); };
    if (!member.is_plain_data || contents.variables.contains(variable.path())) return false;
    if (parent_of(variable.path()) == path_ && !std::all_of(names.begin(), names.end(), is_known))
      return false;
    // The first variable keeps the writer's claim, unless a coordinate does.
    return !variable.axis_of(contents.growing) ||
           (!contents.stepped.empty() && (contents.variables.contains(join_key(path_, contents.growing)) ||
                                          contents.stepped[0].variable->path() < variable.path()));
  };
  return contents.namesakes.empty() &&
         std::includes(announced_.begin(), announced_.end(), plan.joined.begin(), plan.joined.end()) &&
         std::all_of(plan.growing.begin(), plan.growing.end(), is_ours) &&
         std::all_of(plan.groups.begin(), plan.groups.end(), stays) &&
         std::all_of(plan.members.begin(), plan.members.end(), fits);
}

std::optional<Plan> AdditionRun::plan(const Schema& schema, const Contents& contents) {
  const auto is_coordinate = [](const auto& variable) { return variable.second.is_coordinate; };
  if (std::any_of(schema.variables().begin(), schema.variables().end(), is_coordinate) ||
      !is_store_unchanged())
    return std::nullopt;
  try {
    Plan planned = make_plan(hierarchy_, path_, schema, IfDeclared::fail, &known_);
    if (only_adds(planned, contents)) return planned;
  } catch (const Error& error) {
    if (error.kind() != Kind::exists) throw;  // Only a look at all variables tells what is in the way.
  }
  return std::nullopt;
}

void AdditionRun::carry_out(const Plan& plan) {
  for (const Plan::Member& member : plan.members)
    hierarchy_->store().remove_leftovers(member.variable->path());
  write_members(*hierarchy_, plan);
  ++additions_;
  if (listed_ > most_listed_at_once && additions_ > most_additions_at_once &&
      !std::has_single_bit(additions_))
    return;
  hierarchy_->consolidated().refresh(ConsolidatedMetadata::Scope::commit);
  listed_ = count_listed();
}

}  // namespace zarr::core
