// Handles that learn the metadata and the steps from a handle in another process, not from the store.
#include "dataset/dataset.h"
#include "dataset/overwritten.h"
#include "dataset/streams/streams.h"
#include "tree/attributes.h"

namespace zarr::core {
namespace {

NodeRecord followed_group(const Json& state) {
  NodeRecord record = NodeRecord::new_group(static_cast<int>(state.at("format").integer()));
  record.attributes = state.at("attributes").object();
  return record;
}

}  // namespace

void DatasetGroup::edit_attributes(FunctionRef<void(Json&)> edit) {
  const auto edit_and_note = [&](Json& attributes) {
    const Json before = attributes;
    edit(attributes);
    Json record = attributes.get(overwritten_attribute);
    note_overwritten(record, "", before, attributes);
    if (!record.is_null()) attributes.set(overwritten_attribute, std::move(record));
  };
  if (!is_follower) return Node::edit_attributes(edit_and_note);
  NodeRecord edited = *record();
  edit(edited.attributes);
  replace_record(std::move(edited));
}

Dataset::Dataset(std::shared_ptr<Hierarchy> hierarchy, std::string path, const Json& state)
    : group_(std::move(hierarchy), std::move(path), followed_group(state), Follow::only_its_own) {
  follow(state);
  if (const Json* const streams = state.find("streams"))
    streams_ =
        std::make_unique<Streams>(group_.shared_hierarchy(), group_.path(), StreamPlan::parse(*streams));
  listing_.emplace(*this);
}

void Dataset::require_leader() const {
  if (group_.is_follower)
    group_.store().fail(Kind::invalid_argument, group_.path(),
                        "this handle follows one in another process, which changes the metadata; use the "
                        "collective call");
}

Json Dataset::state(bool with_metadata) {
  const Exclusive lock(mutex_.get());
  Json state = Json::Object{{"path", group_.path()},          {"claim", appender_.lead()},
                            {"growing", contents_.growing},   {"steps", appender_.steps()},
                            {"open", appender_.open_steps()}, {"begun", appender_.last_begun().count}};
  if (!with_metadata) return state;
  if (streams_) state.set("streams", streams_->plan().print());
  state.set("format", group_.record()->format);
  state.set("attributes", *group_.attributes());
  Json::Object dimensions;
  for (const auto& [name, dimension] : contents_.dimensions)
    dimensions.emplace_back(name, Json::List{dimension.length, dimension.found_chunk});
  state.set("dimensions", std::move(dimensions));

  Variables all = contents_.variables;
  const Catalog catalog = hierarchy().catalog_for_listing();
  for (const std::string& name : catalog.members(group_.path())) {
    const std::string member = join_key(group_.path(), name);
    if (all.contains(member) || contents_.unreadable.contains(member)) continue;
    if (const auto record = catalog.find(member); !record || record->kind == NodeKind::array) continue;
    for (const std::string& path : catalog.descendants(member)) {
      try {
        if (const auto variable = open_elsewhere(path)) all[path] = variable;
      } catch (const Error& error) {
        if (!error.is_unreadable()) throw;
      }
    }
  }
  Json::Object variables;
  for (const auto& [path, variable] : all) {
    const auto record = variable->array().record();
    variables.emplace_back(
        path, Json::List{variable->array().document(), record->format == 2 ? record->attributes : Json()});
  }
  state.set("variables", std::move(variables));
  Json::Object stepped;
  for (const Stepped& one : contents_.stepped) stepped.emplace_back(one.variable->path(), one.axis);
  state.set("stepped", std::move(stepped));
  return state;
}

void Dataset::follow_metadata(const Json& state) {
  Contents contents;
  contents.path = group_.path();
  contents.growing = state.at("growing").string();
  for (const auto& [name, numbers] : state.at("dimensions").object()) {
    contents.dimensions[name] = {.length = numbers.list().at(0).integer(),
                                 .grows = name == contents.growing,
                                 .found_chunk = numbers.list().at(1).integer()};
  }
  Variables all;
  for (const auto& [path, documents] : state.at("variables").object()) {
    NodeRecord record = array_record(documents.list().at(0), documents.list().at(1));
    // Known variables are kept, so that handles on them go on working.
    const Variables& known = parent_of(path) == group_.path() ? contents_.variables : elsewhere_;
    if (const auto found = known.find(path); found != known.end()) {
      found->second->array().adopt(std::move(record));
      all[path] = found->second;
    } else {
      all[path] = std::make_shared<Variable>(group_.shared_hierarchy(), normal_path(path), std::move(record),
                                             Follow::only_its_own);
    }
  }
  link_bounds(all);
  for (const auto& [path, axis] : state.at("stepped").object())
    contents.stepped.push_back({all.at(path), static_cast<size_t>(axis.integer()), 0});
  group_.replace_record(followed_group(state));
  adopt(std::move(contents));
  elsewhere_.clear();
  for (const auto& [path, variable] : all)
    (parent_of(path) == group_.path() ? contents_.variables : elsewhere_)[path] = variable;
}

void Dataset::follow(const Json& state) {
  const Exclusive lock(mutex_.get());
  const bool has_metadata = state.find("variables") != nullptr;
  if (state.at("path") != group_.path() || (!has_metadata && state.at("growing") != contents_.growing))
    group_.store().fail(Kind::invalid_argument, group_.path(), "it cannot follow the dataset ",
                        state.at("path").brief(), " with the growing dimension ",
                        state.at("growing").brief());
  const int64_t steps = state.at("steps").integer();
  const int64_t open = state.at("open").integer();
  const int64_t begun = state.at("begun").integer();
  if (steps < 0 || begun < 0 || open < begun || open > INT64_MAX - steps)
    throw Error(Kind::invalid_argument, "the state's steps do not add up");
  if (has_metadata) follow_metadata(state);
  group_.is_follower = true;
  for (const Variables* variables : {&contents_.variables, &elsewhere_}) {
    for (const auto& entry : *variables) entry.second->set_follower();
  }
  coordinates_.clear();
  appender_.follow(steps, open, begun, state.get("claim"));
  guard_committed_steps();
}

Dataset::StepAxis Dataset::step_axis(std::string_view name) {
  const Shared lock(mutex_.get());
  return {find_variable(name)->array().growing_axis(), appender_.last_begun()};
}

}  // namespace zarr::core
