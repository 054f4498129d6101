// Opening a dataset, and finding what it holds.
#include "dataset/dataset.h"

#include "base/first_failure.h"
#include "dataset/lost_steps.h"
#include "dataset/streams/streams.h"

namespace zarr::core {

Dataset::Dataset(std::shared_ptr<Hierarchy> hierarchy, std::string path, const StreamPlan* streams)
    : group_(std::move(hierarchy), std::move(path), NodeKind::group) {
  load();
  if (streams != nullptr)
    streams_ = std::make_unique<Streams>(group_.shared_hierarchy(), group_.path(), *streams);
  Appender::claim(this->hierarchy(), group_.path());
  listing_.emplace(*this);
}

Dataset::~Dataset() = default;

Streams& Dataset::streams() {
  if (!streams_)
    group_.store().fail(
        Kind::invalid_argument, group_.path(),
        "this handle has no fields and no streams; create or open it with a schema that declares them");
  return *streams_;
}

void Dataset::load() {
  Variables known = elsewhere_;
  known.insert(contents_.variables.begin(), contents_.variables.end());
  for (const Stepped& one : contents_.stepped) known[one.variable->path()] = one.variable;
  Contents contents = Contents::load(group_, chosen_growing_, known);
  if (group_.store().traits().writable) leave_out_lost_steps(contents);
  adopt(std::move(contents));
  growing_elsewhere_.clear();
  elsewhere_.clear();
  for (const Stepped& one : contents_.stepped) elsewhere_[one.variable->path()] = one.variable;
}

// Once this handle has the claim, it goes by what it found just before, unless somebody has committed since.
void Dataset::leave_out_lost_steps(Contents& contents) {
  const bool is_known =
      contents.steps == checked_steps_ && (whole_steps_ == checked_steps_ || appender_.has_claim());
  if (!is_known) {
    whole_steps_ = count_whole_steps(group_.store(), contents);
    checked_steps_ = contents.steps;
    if (!appender_.has_turn()) lost_steps_ = checked_steps_ - whole_steps_;
  }
  if (whole_steps_ == contents.steps) return;
  contents.steps = contents.dimensions.at(contents.growing).length = whole_steps_;
}

void Dataset::adopt(Contents contents) {
  additions_.reset();
  // While steps are open, a failed commit may have stored any length.
  const int64_t steps = appender_.open_steps() > 0 ? appender_.steps() : contents.steps;
  std::vector<Appender::Member> members;
  members.reserve(contents.stepped.size());
  for (const Stepped& one : contents.stepped)
    members.push_back({{one.variable, &one.variable->array()}, one.axis, steps, one.stored_length});
  const auto growing = contents.dimensions.find(contents.growing);
  appender_.reset(std::move(members), steps,
                  growing != contents.dimensions.end() ? growing->second.revision : 0);
  contents_ = std::move(contents);
  coordinates_.clear();
  step_guard_.set_variables(contents_.stepped);
  guard_committed_steps();
}

void Dataset::require_no_open_steps() const {
  if (appender_.open_steps() > 0)
    group_.store().fail(Kind::invalid_argument, group_.path(), "steps are open; commit them first");
}

// Returns false, and changes nothing, if declare() must do it.
bool Dataset::continue_additions(const Schema& schema) {
  auto run = std::exchange(additions_, std::nullopt);
  if (!run) return false;
  hierarchy().chunks().settle(group_.path());
  if (!appender_.members().empty() && !appender_.is_stored_as_known()) return false;
  const auto plan = run->plan(schema, contents_);
  if (!plan) return false;
  try {
    run->carry_out(*plan);
  } catch (const Error&) {
    FirstFailure().attempt([&] { load_new_variables(false, [](const std::string&) { return false; }); });
    throw;
  }
  for (const Plan::Member& member : plan->members) {
    const auto variable =
        std::make_shared<Variable>(group_.shared_hierarchy(), member.variable->path(), member.record);
    const Stepped* const one = contents_.insert(variable);
    if (one == nullptr) continue;
    elsewhere_[variable->path()] = variable;
    appender_.add_member({{variable, &variable->array()}, one->axis, appender_.steps(), one->stored_length});
    step_guard_.add_variable(*one);
    mark_missing(*one, appender_.steps());
  }
  additions_ = std::move(run);
  return true;
}

void Dataset::add(const Schema& schema, IfDeclared if_declared) {
  const Exclusive lock(mutex_.get());
  require_leader();
  if (schema.declares_streams())
    group_.store().fail(
        Kind::invalid_argument, group_.path(),
        "fields and streams cannot be added to an open dataset; open it again with the whole schema");
  if (continue_additions(schema)) return;
  FirstFailure failure;
  std::set<std::string> announced;
  bool has_replaced = false;
  const bool had_claim = appender_.has_claim();
  failure.attempt([&] {
    announced = declare(group_.shared_hierarchy(), group_.path(), schema, if_declared);
    has_replaced = if_declared == IfDeclared::replace;
  });
  failure.attempt([&] {
    load_new_variables(had_claim, [&](const std::string& path) {
      return has_replaced && schema.variables().contains(std::string(relative_to(path, group_.path())));
    });
  });
  failure.rethrow();
  additions_.emplace(group_.shared_hierarchy(), group_.path(), group_.record()->format, std::move(announced));
}

void Dataset::refresh() {
  const Exclusive lock(mutex_.get());
  require_no_open_steps();
  appender_.give_up_turn();
  group_.reload_after_commits();
  appender_.forget_lost_claim();
  load();
}

void Dataset::close() {
  FirstFailure failure;
  if (streams_) failure.attempt([&] { streams_->close(); });
  const Exclusive lock(mutex_.get());
  failure.attempt([&] { hierarchy().chunks().settle(group_.path()); });
  // They are not erased, since by now another handle may have committed in their place. In a forked
  // child they are the parent's.
  if (const int64_t open = appender_.open_steps(); open > 0 && appender_.has_turn()) {
    failure.attempt([&] {
      group_.store().fail(Kind::invalid_argument, group_.path(), open,
                          open == 1 ? " step was" : " steps were",
                          " begun but not committed, and so dropped");
    });
    forget_open_steps();
  }
  failure.attempt([&] { hierarchy().consolidated().refresh(); });
  failure.attempt([&] { appender_.close(); });
  failure.rethrow();
}

std::vector<std::string> Dataset::dimension_names() {
  const Shared lock(mutex_.get());
  return contents_.dimension_names();
}

std::vector<std::string> Dataset::coordinate_names() {
  const Shared lock(mutex_.get());
  return contents_.coordinate_names(*group_.attributes());
}

std::vector<std::string> Dataset::data_names() {
  const Shared lock(mutex_.get());
  const std::vector<std::string> coordinates = contents_.coordinate_names(*group_.attributes());
  std::vector<std::string> names;
  for (const auto& [path, variable] : contents_.variables) {
    if (!std::binary_search(coordinates.begin(), coordinates.end(), variable->name()))
      names.emplace_back(variable->name());
  }
  return names;
}

void Dataset::require_readable() {
  const Shared lock(mutex_.get());
  for (const auto& [path, error] : contents_.unreadable) {
    if (parent_of(path) == group_.path()) throw Error(error);
  }
}

const Dimension& Dataset::find_dimension(std::string_view name) const {
  if (const auto found = contents_.dimensions.find(name); found != contents_.dimensions.end())
    return found->second;
  group_.store().fail(Kind::not_found, group_.path(), "there is no dimension ", quote(name),
                      suggest(name, contents_.dimension_names()));
}

Dimension Dataset::dimension(std::string_view name) {
  const Shared lock(mutex_.get());
  Dimension dimension = find_dimension(name);
  if (dimension.grows) dimension.length = appender_.length();
  return dimension;
}

std::shared_ptr<Variable> Dataset::variable(std::string_view name) {
  const Shared lock(mutex_.get());
  return find_variable(name);
}

std::vector<std::string> Dataset::dimensions_of(std::string_view name) {
  const auto field = streams_ ? unless_refused([&] { return streams_->field(name).plan(); }) : std::nullopt;
  return field ? field->dimensions : variable(name)->dimensions();
}

std::shared_ptr<Variable> Dataset::labels_of(Variable& variable, size_t axis) {
  const Shared lock(mutex_.get());
  const auto coordinate =
      find_coordinate(parent_of(variable.path()), variable.dimensions()[axis], variable.shape()[axis]);
  return coordinate ? std::shared_ptr<Variable>(coordinate, &coordinate->variable()) : nullptr;
}

std::shared_ptr<Variable> Dataset::open_elsewhere(const std::string& path) {
  std::unique_lock lock(cache_mutex_);
  if (const auto found = elsewhere_.find(path); found != elsewhere_.end()) return found->second;
  lock.unlock();
  auto record = hierarchy().catalog().find_declared(path);
  if (!record || record->kind != NodeKind::array) return nullptr;
  const auto variable = std::make_shared<Variable>(group_.shared_hierarchy(), path, std::move(*record));
  if (variable->axis_of("")) return nullptr;
  link_if_bounds(group_, variable);
  lock.lock();
  return elsewhere_.try_emplace(path, variable).first->second;
}

std::shared_ptr<Variable> Dataset::find_variable(std::string_view name) {
  const std::string path =
      group_.with_error_context([&] { return normal_path(join_key(group_.path(), name)); });
  if (const auto found = contents_.variables.find(path); found != contents_.variables.end())
    return found->second;
  if (const auto found = contents_.unreadable.find(path); found != contents_.unreadable.end())
    throw Error(found->second);
  if (auto variable = parent_of(path) != group_.path() ? open_elsewhere(path) : nullptr) return variable;
  std::vector<std::string> names;
  for (auto at = contents_.variables.begin();
       at != contents_.variables.end() && names.size() < most_names_for_hint; ++at)
    names.emplace_back(at->second->name());
  const auto record = hierarchy().catalog().find_declared(path);
  group_.store().fail(Kind::not_found, group_.path(), "there is no variable ", quote(name),
                      record && record->kind == NodeKind::array
                          ? "; the array of that name lacks dimension names, or is newer than this handle"
                          : (names.size() <= 12 ? suggest : did_you_mean)(name, names));
}

std::shared_ptr<Coordinate> Dataset::find_coordinate(std::string_view group, const std::string& dimension,
                                                     int64_t length) {
  const std::string path = join_key(group, dimension);
  const auto own = contents_.variables.find(path);
  if (const auto found = contents_.unreadable.find(path); found != contents_.unreadable.end())
    throw Error(found->second);
  const auto variable = own != contents_.variables.end()               ? own->second
                        : group != group_.path() && is_valid_key(path) ? open_elsewhere(path)
                                                                       : nullptr;
  if (!variable || !variable->is_index())
    return group.empty() ? nullptr : find_coordinate(parent_of(group), dimension, length);
  // The coordinate of a group above may be ahead by a commit.
  length = std::min(length, variable->shape()[0]);
  // A restart in another process may have cut it.
  if (const auto watch = appender_.has_turn() ? nullptr : variable->array().snapshot().watch) {
    watch->check(ArrayWatch::Occasion::read);
    length = std::min(length, watch->room_along(0));
  }
  std::unique_lock lock(cache_mutex_);
  const auto found = coordinates_.find(path);
  auto known = found != coordinates_.end() ? found->second : nullptr;
  lock.unlock();
  if (known && known->size() == length && known->is_fresh() &&
      (appender_.has_turn() || !known->is_rewritten()))
    return known;
  const auto coordinate = std::make_shared<Coordinate>(variable, length);
  lock.lock();
  return coordinates_[path] = coordinate;
}

}  // namespace zarr::core
