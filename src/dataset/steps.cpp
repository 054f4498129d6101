// A dataset's steps: what must hold before its Appender begins, commits or cuts them.
#include <set>

#include "base/memory/strided_copy.h"
#include "base/scope_exit.h"
#include "cf/conventions.h"
#include "dataset/dataset.h"
#include "dataset/lost_steps.h"
#include "tree/read.h"

namespace zarr::core {

void Dataset::require_growing() const {
  if (contents_.growing.empty())
    group_.store().fail(Kind::invalid_argument, group_.path(),
                        "no dimension of this dataset grows; declare or choose one");
}

std::string Dataset::growing() {
  const Shared lock(mutex_.get());
  require_growing();
  return contents_.growing;
}

void Dataset::set_growing(std::string_view dimension) {
  const Exclusive lock(mutex_.get());
  if (find_dimension(dimension).grows) return;
  require_no_open_steps();
  appender_.give_up_turn();
  group_.reload_after_commits();
  const std::string before = std::exchange(chosen_growing_, dimension);
  try {
    load();
  } catch (const Error&) {
    chosen_growing_ = before;
    throw;
  }
}

int64_t Dataset::steps() {
  const Shared lock(mutex_.get());
  require_growing();
  appender_.check();
  told_steps_ = appender_.has_turn() ? -1 : appender_.steps();
  return appender_.steps();
}

int64_t Dataset::lost_steps() { return lost_steps_; }

std::vector<std::string> Dataset::variables_along(std::string_view dimension) {
  const Shared lock(mutex_.get());
  std::vector<std::string> names;
  if (find_dimension(dimension).grows) {
    for (const Stepped& one : contents_.stepped)
      names.emplace_back(relative_to(one.variable->path(), group_.path()));
  } else {
    for (const auto& [path, variable] : contents_.variables) {
      if (variable->axis_of(dimension)) names.emplace_back(variable->name());
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

// Reads all again, since another process may have stepped meanwhile.
void Dataset::require_own_steps() {
  Store& store = group_.store();
  store.require_writable(group_.path());
  group_.reload_after_commits();
  load();
  require_growing();
  std::optional<std::string> owner = contents_.stepped_above;
  for (std::string_view above = group_.path(); !owner && !above.empty() && !contents_.growing_is_recorded;) {
    above = parent_of(above);
    const auto coordinate = open_elsewhere(join_key(above, contents_.growing));
    if (coordinate && coordinate->is_index() && coordinate->shape()[0] == contents_.steps) owner = above;
  }
  if (owner)
    store.fail(Kind::invalid_argument, group_.path(), quote(contents_.growing), " belongs to ",
               owner->empty() ? "the root" : quote(*owner), ", so steps must be taken in the dataset there");
  for (const auto& [path, length] : contents_.namesakes) {
    if (length == contents_.steps && !contents_.growing_is_recorded)
      store.fail(Kind::unsupported, path, "it has its own copy of the coordinate ", quote(contents_.growing),
                 ", which would fall behind; delete the copy, and the group inherits it");
  }
  if (!contents_.unreadable.empty()) {
    Error error = contents_.unreadable.begin()->second;
    error.append("; it may need the steps too");
    throw std::move(error);
  }
  if (contents_.stepped.empty())
    store.fail(Kind::invalid_argument, group_.path(), "no variable has the dimension ",
               quote(contents_.growing));
  for (const Stepped& one : contents_.stepped) {
    const auto names = one.variable->dimensions();
    if (std::count(names.begin(), names.end(), contents_.growing) > 1)
      store.fail(Kind::unsupported, one.variable->path(), "it has the growing dimension twice");
  }
}

bool Dataset::has_new_variables() {
  const auto attributes = hierarchy().consolidated().read_attributes(group_.path());
  return attributes && recorded_revision(*attributes) != find_dimension(contents_.growing).revision;
}

void Dataset::fail_overtaken() const {
  group_.store().fail(Kind::exists, group_.path(), "another writer has committed since this handle counted ",
                      told_steps_.load(), " steps; ask for the number of steps again");
}

void Dataset::prepare_to_step() {
  appender_.check();
  if (appender_.open_steps() > 0 || appender_.keeps_turn()) return;
  const int64_t told = told_steps_;
  const int64_t stored_then = told + lost_steps_;
  // Such a caller cannot go on, so it must not displace the job that can.
  const auto spare_if_overtaken = [&] {
    if (told >= 0 && !appender_.has_stored_at_most(stored_then)) fail_overtaken();
  };
  require_own_steps();
  // Only a writer that has ended can have crashed, and the claim will hide whether it had.
  const bool has_ended = !Claim::is_alive(group_.store(), home_of(contents_));
  if (has_ended) contents_.require_agreement(group_.store());
  if (appender_.claim_members(spare_if_overtaken)) require_own_steps();
  if (!has_ended) contents_.require_agreement(group_.store());
  cut_to(contents_.steps);
}

void Dataset::take_claim() {
  const Exclusive lock(mutex_.get());
  require_leader();
  prepare_to_step();
}

void Dataset::record_growing() {
  if (contents_.growing_is_recorded) return;
  const auto record = [&](Node& group, const Dimension& dimension) {
    group.edit_attributes([&](Json& attributes) {
      record_dimensions(attributes, {{contents_.growing, dimension}});
    });
  };
  for (const auto& [path, length] : contents_.namesakes) {
    Node subgroup(group_.shared_hierarchy(), path, NodeKind::group);
    record(subgroup, {length});
  }
  record(group_, find_dimension(contents_.growing));
  contents_.growing_is_recorded = true;
}

void Dataset::publish_steps() {
  ChangedNodes nodes;
  for (const auto& variable : contents_.variables) nodes[variable.first];
  for (const Stepped& one : contents_.stepped) nodes[one.variable->path()];
  hierarchy().consolidated().publish(std::move(nodes), contents_.publishing(appender_.steps()), {},
                                     appender_.claim());
}

void Dataset::guard_committed_steps() {
  if (appender_.open_steps() > 0) return step_guard_.protect(appender_.steps());
  step_guard_.lift();
}

void Dataset::forget_open_steps() {
  appender_.drop_open_steps();
  guard_committed_steps();
  times_written_.clear();
  coordinates_.clear();
}

void Dataset::drop_open_steps() {
  const Exclusive lock(mutex_.get());
  forget_open_steps();
}

// The contents must be fresh.
void Dataset::cut_to(int64_t steps) {
  record_growing();
  forget_open_steps();
  appender_.truncate(steps, [&] { publish_steps(); });
  checked_steps_ = whole_steps_ = steps;
}

void Dataset::truncate(int64_t steps) {
  const Exclusive lock(mutex_.get());
  require_leader();
  require_growing();
  const auto require_that_many = [&] {
    if (steps < 0 || steps > appender_.steps())
      group_.store().fail(Kind::invalid_argument, group_.path(), "it cannot keep ", steps, " steps, since ",
                          appender_.steps(), " are committed");
  };
  if (appender_.open_steps() > 0) require_that_many();
  forget_open_steps();
  require_own_steps();
  require_that_many();
  if (appender_.claim_members({})) require_own_steps();
  require_that_many();
  told_steps_ = -1;
  cut_to(steps);
}

void Dataset::write_labels(Variable& coordinate, const std::vector<Label>& labels, int64_t first) {
  const DataType type = coordinate.packing().stored;
  std::vector<std::string> texts;
  const Buffer elements(type.is_text() ? 0 : labels.size() * type.size);
  for (size_t i = 0; i < labels.size(); ++i) {
    if (const auto* number = std::get_if<Number>(&labels[i])) {
      number->store(type.code, elements.data() + i * type.size);
    } else {
      texts.push_back(std::get<std::string>(labels[i]));
    }
  }
  const Query query{{Range{first, std::ssize(labels)}}, {}, {}};
  write_array(
      appender_.snapshot_for_writing(coordinate.array()), &query,
      type.is_text() ? *coordinate.input(texts) : *coordinate.input(std::nullopt, elements.span(), true),
      {.only_adds = true});
}

// The marks are stored at once, since other processes may write into the steps as soon as those are begun.
void Dataset::mark_missing(const Stepped& one, int64_t first_step) {
  const auto mark = one.variable->missing_mark();
  if (!mark || first_step == appender_.length()) return;
  const size_t rank = one.variable->shape().size();
  Query query = Query::all(rank);
  query.axes[one.axis] = Range{first_step, appender_.length() - first_step};
  query.strides = {Shape(rank), 0};
  BufferInput input(std::nullopt, as_bytes(*mark));
  const CheckedWrite write(appender_.snapshot_for_writing(one.variable->array()), &query, input,
                           {.may_wait = false, .only_adds = true});
  try {
    write.rehearse();
  } catch (const Error& error) {
    if (error.kind() != Kind::out_of_range) throw;
    return;  // Its filters cannot store the missing value.
  }
  hierarchy().chunks().write(write);
}

// Variables that are new to this handle join the open steps.
void Dataset::load_new_variables(bool had_claim, FunctionRef<bool(const std::string&)> was_replaced) {
  std::set<std::string> known;
  for (const Stepped& one : contents_.stepped) known.insert(one.variable->path());
  load();
  if (had_claim) appender_.regain_claim();
  for (const Stepped& one : contents_.stepped) {
    const std::string& path = one.variable->path();
    if (!known.contains(path) || was_replaced(path)) mark_missing(one, appender_.steps());
  }
}

void Dataset::begin_steps(size_t count, const std::vector<Label>* labels, Unwritten unwritten) {
  const Exclusive lock(mutex_.get());
  Store& store = group_.store();
  require_leader();
  require_growing();
  if (count == 0 || count > INT64_MAX)
    store.fail(Kind::invalid_argument, group_.path(), "cannot begin ", count, " steps");
  prepare_to_step();
  const bool was_overtaken = told_steps_ >= 0 && told_steps_ != appender_.steps();
  const int64_t first = appender_.length();
  const bool has_coordinate = contents_.variables.contains(join_key(group_.path(), contents_.growing));
  const auto coordinate = has_coordinate ? find_coordinate(group_.path(), contents_.growing, first) : nullptr;
  if ((labels != nullptr) != (coordinate != nullptr))
    store.fail(Kind::invalid_argument, group_.path(), "the dimension ", quote(contents_.growing),
               coordinate ? " has a coordinate, so each step needs a label"
                          : " has no coordinate, so its steps take no labels");
  if (coordinate && coordinate->variable().packing().is_scaled())
    store.fail(Kind::unsupported, coordinate->variable().path(), "a packed coordinate cannot grow");
  // Only its label can show that the caller knows which step this is.
  if (was_overtaken && !coordinate) fail_overtaken();
  std::vector<Label> checked;
  try {
    if (coordinate)
      checked = coordinate->variable().with_error_context([&] { return coordinate->check_next(*labels); });
  } catch (const Error& error) {
    if (was_overtaken && error.kind() == Kind::invalid_argument) fail_overtaken();
    throw;
  }
  told_steps_ = -1;
  const ScopeExit lift_after_failure([&] {
    if (appender_.open_steps() == 0) step_guard_.lift();
  });
  appender_.begin(static_cast<int64_t>(count), [&] {
    guard_committed_steps();
    for (const Stepped& one : contents_.stepped) {
      if (unwritten == Unwritten::some) mark_missing(one, first);
    }
    if (!coordinate) return;
    write_labels(coordinate->variable(), checked, first);
    coordinate->append(checked);
  });
}

// xarray would show an unwritten time as the reference date.
void Dataset::require_times_written() {
  for (const Stepped& one : contents_.stepped) {
    Variable& times = *one.variable;
    if (times.is_index() || !times.must_be_written()) continue;
    const auto layout = times.array().layout();
    const std::string fill = times.missing_mark().value_or(layout->metadata.absent_element());
    Query query = Query::all(layout->metadata.rank());
    for (int64_t step = std::max(appender_.steps(), times_written_[times.path()]); step < appender_.length();
         ++step) {
      query.axes[one.axis] = Range{step, 1};
      const Buffer elements(byte_count(result_shape(query, layout->bounds()), fill.size()));
      read_array(times.array(), &query, *times.destination(std::nullopt, elements.span(), true));
      if (elements.size() > 0 && all_equal(elements.span(), as_bytes(fill), times.type()))
        group_.store().fail(Kind::invalid_argument, times.path(), "its times were not written at ",
                            shown_step(step));
    }
  }
}

void Dataset::commit() {
  const Exclusive lock(mutex_.get());
  require_leader();
  group_.store().require_writable(group_.path());
  additions_.reset();
  appender_.check();
  if (appender_.open_steps() == 0) {
    hierarchy().chunks().settle(group_.path());
    if (!contents_.growing_is_recorded || contents_.stepped_above || appender_.has_turn())
      return hierarchy().consolidated().refresh(ConsolidatedMetadata::Scope::commit);
    // The last writer may have been killed just before it published its steps.
    require_own_steps();
    if (Claim::is_alive(group_.store(), home_of(contents_)) && !appender_.has_claim())
      return hierarchy().consolidated().refresh(ConsolidatedMetadata::Scope::commit);
    contents_.require_agreement(group_.store());
    return publish_steps();
  }
  if (has_new_variables()) {
    group_.reload_after_commits();
    load_new_variables(false, [](const std::string&) { return false; });
  }
  require_times_written();
  appender_.commit();
  guard_committed_steps();
}

}  // namespace zarr::core
