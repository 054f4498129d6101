// Growing a dataset step by step, and cutting it back.
//
// A commit stores chunks, then the arrays' documents, then the consolidated metadata; a cut goes the
// other way. So the shortest document always tells a length up to which every step is whole.
#include "base/strided_copy.h"
#include "dataset/conventions.h"
#include "dataset/dataset.h"
#include "node/read.h"
#include "node/resize.h"
#include "node/write.h"

namespace zarr::core {
namespace {

class Commit {
 public:
  Commit(Hierarchy& hierarchy, const Contents& contents, int64_t length)
      : hierarchy_(&hierarchy),
        path_(contents.path),
        stepped_(contents.stepped),
        before_(contents.steps),
        after_(length) {
    for (const Stepped& one : stepped_) views_.push_back(one.variable->array().view());
  }

  void operator()() const {
    hierarchy_->flush_chunks(path_);
    ChangedNodes nodes;
    for (const ArrayView& view : views_) nodes[view.path];
    hierarchy_->publish(std::move(nodes), {}, [&](ChangedNodes& changed) {
      hierarchy_->for_each_node(views_.size(), [&](size_t i) {
        changed.at(views_[i].path).array_document = store_length(
            stepped_[i].variable->array(), views_[i], stepped_[i].axis, after_, [&](int64_t stored) {
              // Past `before_` it is from an earlier try.
              if (stored < before_ || stored > after_)
                throw Error(Kind::exists, "it has ", stored, " steps, not ", before_,
                            ", so another writer is at work");
            });
      });
    });
  }

 private:
  Hierarchy* hierarchy_;
  std::string path_;
  std::vector<Stepped> stepped_;
  std::vector<ArrayView> views_;
  int64_t before_;
  int64_t after_;
};

}  // namespace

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
  if (open_steps_ > 0)
    group_.store().fail(Kind::invalid_argument, group_.path(), "steps are open; commit them first");
  hierarchy().background().wait();
  prepared_in_.reset();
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
  hierarchy().background().check();
  return contents_.steps;
}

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
  hierarchy().flush_chunks(group_.path());
  group_.reload();
  load();
  require_growing();
  std::optional<std::string> owner = contents_.stepped_above;
  for (std::string_view above = group_.path(); !owner && !above.empty() && !contents_.growing_is_recorded;) {
    above = parent_of(above);
    const auto coordinate = open_elsewhere(join_key(above, contents_.growing));
    if (coordinate && coordinate->is_index()) owner = above;
  }
  if (owner)
    store.fail(Kind::invalid_argument, group_.path(), quote(contents_.growing), " belongs to ",
               owner->empty() ? "the root" : quote(*owner), ", so steps must be taken in the dataset there");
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

// Lengths may differ for another reason than a commit of ours that was cut short, and then the longer
// arrays hold somebody's data.
void Dataset::require_safe_to_cut() {
  if (!contents_.is_torn()) return;
  const auto shown = read_consolidated(group_.store());
  const auto was_shown = [&](const Stepped& one) {
    const auto document = shown->find(one.variable->array().view().document_key());
    if (document == shown->end()) return false;
    const Shape shape = group_.at([&] { return parse_field(document->second, "shape", parse_shape); });
    return one.axis < shape.size() && shape[one.axis] > contents_.steps;
  };
  if (contents_.growing_is_recorded &&
      (!shown || std::none_of(contents_.stepped.begin(), contents_.stepped.end(), was_shown)))
    return;
  const auto [shortest, longest] = std::minmax_element(
      contents_.stepped.begin(), contents_.stepped.end(),
      [](const Stepped& a, const Stepped& b) { return a.stored_length < b.stored_length; });
  group_.store().fail(
      Kind::corrupt, group_.path(), quote(longest->variable->name()), " has ", longest->stored_length,
      " steps but ", quote(shortest->variable->name()), " has ", shortest->stored_length,
      "; lengthen the short one, or truncate the dataset to erase the steps that only some have");
}

bool Dataset::was_stepped_elsewhere() {
  if (hierarchy().has_background()) return false;  // the documents trail our own commits
  const Stepped& one = contents_.stepped[0];
  const auto document = read_document(group_.store(), one.variable->array().view().document_key());
  const Json& shape = document ? document->get("shape") : Json();
  return !shape.is_list() || shape.list().size() <= one.axis || shape.list()[one.axis] != contents_.steps;
}

void Dataset::prepare_to_step() {
  hierarchy().background().check();
  if (open_steps_ > 0 ||
      (prepared_in_ == fork_generation() && !contents_.stepped.empty() && !was_stepped_elsewhere()))
    return;
  require_own_steps();
  require_safe_to_cut();
  cut_to(contents_.steps);
}

void Dataset::cut_to(int64_t steps) {
  prepared_in_.reset();
  is_appender_ = true;
  hierarchy().flush_chunks(group_.path());
  if (!contents_.growing_is_recorded) {
    const Dimensions growing{{contents_.growing, find_dimension(contents_.growing)}};
    group_.edit_attributes([&](Json& attributes) { record_dimensions(attributes, growing); });
    contents_.growing_is_recorded = true;
  }
  const int64_t written = length_with_open();
  open_steps_ = last_begun_ = 0;
  steps_with_bounds_ = contents_.steps = steps;
  coordinates_.clear();
  assume_steps();

  ChangedNodes nodes;
  for (const auto& variable : contents_.variables) nodes[variable.first];
  for (const Stepped& one : contents_.stepped) nodes[one.variable->path()];
  hierarchy().publish(std::move(nodes), contents_.showing(steps));
  const auto for_each_stepped = [&](FunctionRef<void(Stepped&, const ArrayView&)> task) {
    const bool any_thread =
        std::all_of(contents_.stepped.begin(), contents_.stepped.end(), [](const Stepped& one) {
          return !one.variable->array().layout()->has_chain() ||
                 one.variable->array().layout()->chain().runs_on_any_thread();
        });
    Team team = any_thread ? hierarchy().make_team(1) : Team(1);
    team.for_each(contents_.stepped.size(), [&](size_t i) {
      task(contents_.stepped[i], view_for_writing(*contents_.stepped[i].variable));
    });
  };
  // A failed commit may have stored some of the open steps' lengths.
  for_each_stepped([&](Stepped& one, const ArrayView& view) {
    if (one.stored_length != steps || written != steps)
      store_length(one.variable->array(), view, one.axis, steps, [](int64_t) {});
  });

  for_each_stepped([&](Stepped& one, const ArrayView& view) {
    clear_past_end(view, one.axis, std::max(written, std::exchange(one.stored_length, steps)));
    view.store().remove_leftovers(view.path);
  });
  for (std::string_view folder = group_.path();; folder = parent_of(folder)) {
    group_.store().remove_leftovers(std::string(folder));
    if (folder.empty()) break;
  }
  prepared_in_ = fork_generation();
}

void Dataset::truncate(int64_t steps) {
  const Exclusive lock(mutex_.get());
  require_growing();
  const int64_t known = contents_.steps;
  require_own_steps();
  if (steps < 0 || steps > contents_.steps) {
    // The open steps follow those that this handle knows to be committed.
    if (open_steps_ > 0) contents_.steps = known;
    assume_steps();
    group_.store().fail(Kind::invalid_argument, group_.path(), "it cannot keep ", steps, " steps, since ",
                        contents_.steps, " are committed");
  }
  cut_to(steps);
}

void Dataset::write_labels(Variable& coordinate, const std::vector<Label>& labels, int64_t first) {
  const DataType type = coordinate.type();
  std::vector<std::string> texts;
  const Buffer elements(type.is_text() ? 0 : labels.size() * type.size);
  for (size_t i = 0; i < labels.size(); ++i) {
    const auto* number = std::get_if<Number>(&labels[i]);
    number != nullptr ? void(number->store(type.code, elements.data() + i * type.size))
                      : texts.push_back(std::get<std::string>(labels[i]));
  }
  const Query query{{Range{first, std::ssize(labels)}}, {}, {}};
  write_array(
      view_for_writing(coordinate), &query,
      type.is_text() ? *coordinate.supply(texts) : *coordinate.supply(std::nullopt, elements.span(), true));
}

void Dataset::begin_steps(size_t count, const std::vector<Label>* labels) {
  const Exclusive lock(mutex_.get());
  Store& store = group_.store();
  require_growing();
  if (count == 0 || count > INT64_MAX)
    store.fail(Kind::invalid_argument, group_.path(), "cannot begin ", count, " steps");
  prepare_to_step();
  const int64_t first = length_with_open();
  const bool has_coordinate = contents_.variables.contains(join_key(group_.path(), contents_.growing));
  const auto coordinate = has_coordinate ? find_coordinate(group_.path(), contents_.growing, first) : nullptr;
  if ((labels != nullptr) != (coordinate != nullptr))
    store.fail(Kind::invalid_argument, group_.path(), "the dimension ", quote(contents_.growing),
               coordinate ? " has a coordinate, so each step needs a label"
                          : " has no coordinate, so its steps take no labels");
  if (coordinate && coordinate->variable().packing().is_scaled())
    store.fail(Kind::unsupported, coordinate->variable().path(), "a packed coordinate cannot grow");
  const auto checked = coordinate ? coordinate->variable().at([&] { return coordinate->check_next(*labels); })
                                  : std::vector<Label>();
  const int64_t open_before = std::exchange(
      open_steps_, group_.at([&] { return checked_add<int64_t>(first, count); }) - contents_.steps);
  try {
    assume_steps();
    if (coordinate) write_labels(coordinate->variable(), checked, first);
    if (coordinate) coordinate->append(checked);
  } catch (...) {
    open_steps_ = open_before;
    assume_steps();
    throw;
  }
  last_begun_ = static_cast<int64_t>(count);
}

// xarray would show an unwritten time as the reference date.
void Dataset::require_bounds() {
  const auto time = contents_.variables.find(join_key(group_.path(), contents_.growing));
  if (time == contents_.variables.end() || !time->second->holds_times() ||
      steps_with_bounds_ == length_with_open())
    return;
  const auto found =
      contents_.variables.find(join_key(group_.path(), bounds_name(*time->second->attributes())));
  const auto axis =
      found != contents_.variables.end() ? found->second->axis_of(contents_.growing) : std::nullopt;
  if (!axis) return;
  Variable& bounds = *found->second;
  const std::string fill = bounds.array().layout()->metadata.absent_element();
  Query query = Query::all(bounds.shape().size());
  for (int64_t step = std::max(contents_.steps, steps_with_bounds_.load()); step < length_with_open();
       ++step) {
    query.axes[*axis] = Range{step, 1};
    const Buffer elements(byte_count(result_shape(query, bounds.array().layout()->bounds()), fill.size()));
    read_array(bounds.array(), &query, *bounds.destination(std::nullopt, elements.span(), true));
    if (elements.size() > 0 && all_equal(elements.span(), as_bytes(fill), bounds.type()))
      group_.store().fail(Kind::invalid_argument, bounds.path(), "the bounds of step ", step,
                          " (counted from 0) were not written");
  }
}

void Dataset::commit() {
  const Exclusive lock(mutex_.get());
  group_.store().require_writable(group_.path());
  Hierarchy& store = hierarchy();
  store.background().check();
  if (open_steps_ == 0) {
    store.flush_chunks(group_.path());
    return store.refresh_consolidated();
  }
  require_bounds();
  const Commit commit(store, contents_, length_with_open());
  if (store.has_background()) {
    store.background().submit(contents_.stepped.size() * sizeof(Layout),
                              [&] { return Background::Task(commit); });
  } else {
    commit();
  }
  steps_with_bounds_ = contents_.steps = length_with_open();
  open_steps_ = last_begun_ = 0;
  for (Stepped& one : contents_.stepped) one.stored_length = contents_.steps;
}

}  // namespace zarr::core
