// Growing a dataset step by step, and cutting it back.
//
// A commit stores chunks, then the arrays' documents, then the consolidated metadata; a cut goes the
// other way. So the shortest document always tells a length up to which every step is whole.
#include "base/memory/strided_copy.h"
#include "cf/conventions.h"
#include "dataset/dataset.h"
#include "tree/padding.h"
#include "tree/read.h"
#include "tree/resize.h"
#include "chunks/checked_write.h"

namespace zarr::core {
namespace {

class Commit {
 public:
  Commit(Hierarchy& hierarchy, const Contents& contents, int64_t length,
         std::shared_ptr<int64_t> stored_steps, int64_t tried)
      : hierarchy_(&hierarchy),
        path_(contents.path),
        stepped_(contents.stepped),
        stored_steps_(std::move(stored_steps)),
        tried_(tried),
        after_(length) {
    for (const Stepped& one : stepped_) snapshots_.push_back(one.variable->array().snapshot());
  }

  void operator()() const {
    hierarchy_->flush_chunks(path_);
    ChangedNodes nodes;
    for (const ArraySnapshot& snapshot : snapshots_) nodes[snapshot.path];
    hierarchy_->publish(std::move(nodes), {}, [&](ChangedNodes& changed) {
      hierarchy_->for_each_node(
          snapshots_.size(), [&](size_t i) { changed.at(snapshots_[i].path).array_document = lengthen(i); });
    });
    *stored_steps_ = after_;
  }

 private:
  Json lengthen(size_t i) const {
    const int64_t before = *stored_steps_;
    int64_t longest = std::max(before, tried_);
    return store_length(stepped_[i].variable->array(), snapshots_[i], stepped_[i].axis, after_,
                        [&](int64_t stored) {
                          // If the answer to our own put was lost, we come here again and find its length.
                          if (stored < before || stored > std::exchange(longest, after_))
                            throw Error(Kind::exists, "it has ", stored, " steps, not ", before,
                                        ", so another writer is at work");
                        });
  }

  Hierarchy* hierarchy_;
  std::string path_;
  std::vector<Stepped> stepped_;
  std::vector<ArraySnapshot> snapshots_;
  std::shared_ptr<int64_t> stored_steps_;
  int64_t tried_;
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

bool Dataset::was_stepped_elsewhere() {
  // Until then the documents trail our own commits.
  if (!hierarchy().background().has_finished(queued_commit_)) return false;
  const Stepped& one = contents_.stepped[0];
  const auto document = read_document(group_.store(), one.variable->array().snapshot().document_key());
  const Json& shape = document ? document->get("shape") : Json();
  return !shape.is_list() || shape.list().size() <= one.axis || shape.list()[one.axis] != contents_.steps;
}

bool Dataset::has_new_variables() {
  const auto record = Catalog(group_.store()).find_declared(group_.path());
  return record && recorded_revision(record->attributes) != find_dimension(contents_.growing).revision;
}

void Dataset::prepare_to_step() {
  hierarchy().background().check();
  if (open_steps_ > 0) return;
  const bool kept_turn = hierarchy().keeps_turn(group_.path(), this);
  if (kept_turn && prepared_in_ == fork_generation() && !contents_.stepped.empty() &&
      !was_stepped_elsewhere())
    return;
  prepared_in_.reset();
  require_own_steps();
  contents_.require_agreement(group_.store());
  cut_to(contents_.steps);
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

void Dataset::show_steps() {
  ChangedNodes nodes;
  for (const auto& variable : contents_.variables) nodes[variable.first];
  for (const Stepped& one : contents_.stepped) nodes[one.variable->path()];
  hierarchy().publish(std::move(nodes), contents_.showing(contents_.steps));
}

void Dataset::forget_open_steps() {
  prepared_in_.reset();
  open_steps_ = last_begun_ = tried_length_ = 0;
  times_written_.clear();
  for (const Stepped& one : contents_.stepped) hierarchy().forget_written_boxes(one.variable->path());
  coordinates_.clear();
  assume_steps();
}

void Dataset::drop_open_steps() {
  const Exclusive lock(mutex_.get());
  forget_open_steps();
}

// The contents must be fresh.
void Dataset::cut_to(int64_t steps) {
  is_appender_ = true;
  queued_commit_ = 0;
  hierarchy().keeps_turn(group_.path(), this);
  record_growing();
  contents_.steps = steps;
  forget_open_steps();
  show_steps();
  const bool any_thread =
      std::all_of(contents_.stepped.begin(), contents_.stepped.end(),
                  [](const Stepped& one) { return one.variable->array().layout()->runs_on_any_thread(); });
  const auto for_each_stepped = [&](FunctionRef<void(Stepped&, const ArraySnapshot&)> task) {
    const auto run = [&](size_t i) {
      task(contents_.stepped[i], snapshot_for_writing(*contents_.stepped[i].variable));
    };
    hierarchy().for_each_node(contents_.stepped.size(), run, any_thread);
  };
  for_each_stepped([&](Stepped& one, const ArraySnapshot& snapshot) {
    if (one.stored_length != steps)
      store_length(one.variable->array(), snapshot, one.axis, steps, [](int64_t) {});
  });

  for_each_stepped([&](Stepped& one, const ArraySnapshot& snapshot) {
    clear_past_end(snapshot, one.axis, std::exchange(one.stored_length, steps));
    snapshot.store().remove_leftovers(snapshot.path);
  });
  for (std::string_view folder = group_.path();; folder = parent_of(folder)) {
    group_.store().remove_leftovers(std::string(folder));
    if (folder.empty()) break;
  }
  prepared_in_ = fork_generation();
}

void Dataset::truncate(int64_t steps) {
  const Exclusive lock(mutex_.get());
  require_leader();
  require_growing();
  const auto require_that_many = [&] {
    if (steps < 0 || steps > contents_.steps)
      group_.store().fail(Kind::invalid_argument, group_.path(), "it cannot keep ", steps, " steps, since ",
                          contents_.steps, " are committed");
  };
  if (open_steps_ > 0) require_that_many();
  forget_open_steps();
  require_own_steps();
  require_that_many();
  cut_to(steps);
}

void Dataset::write_labels(Variable& coordinate, const std::vector<Label>& labels, int64_t first) {
  const DataType type = coordinate.packing().stored;
  std::vector<std::string> texts;
  const Buffer elements(type.is_text() ? 0 : labels.size() * type.size);
  for (size_t i = 0; i < labels.size(); ++i) {
    const auto* number = std::get_if<Number>(&labels[i]);
    number != nullptr ? void(number->store(type.code, elements.data() + i * type.size))
                      : texts.push_back(std::get<std::string>(labels[i]));
  }
  const Query query{{Range{first, std::ssize(labels)}}, {}, {}};
  ArraySnapshot snapshot = snapshot_for_writing(coordinate);
  snapshot.takes_new_labels = true;
  write_array(
      std::move(snapshot), &query,
      type.is_text() ? *coordinate.input(texts) : *coordinate.input(std::nullopt, elements.span(), true));
}

void Dataset::begin_steps(size_t count, const std::vector<Label>* labels) {
  const Exclusive lock(mutex_.get());
  Store& store = group_.store();
  require_leader();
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
  const auto checked =
      coordinate ? coordinate->variable().with_error_context([&] { return coordinate->check_next(*labels); })
                 : std::vector<Label>();
  const int64_t open_before = std::exchange(open_steps_, group_.with_error_context([&] {
    return checked_add<int64_t>(first, count);
  }) - contents_.steps);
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
void Dataset::require_times_written() {
  for (const Stepped& one : contents_.stepped) {
    Variable& times = *one.variable;
    if (times.is_index() || !times.must_be_written()) continue;
    const auto layout = times.array().layout();
    const std::string fill = layout->metadata.absent_element();
    Query query = Query::all(layout->metadata.rank());
    for (int64_t step = std::max(contents_.steps, times_written_[times.path()]); step < length_with_open();
         ++step) {
      query.axes[one.axis] = Range{step, 1};
      const Buffer elements(byte_count(result_shape(query, layout->bounds()), fill.size()));
      read_array(times.array(), &query, *times.destination(std::nullopt, elements.span(), true));
      if (elements.size() > 0 && all_equal(elements.span(), as_bytes(fill), times.type()))
        group_.store().fail(Kind::invalid_argument, times.path(), "its times were not written at step ", step,
                            " (counted from 0)");
    }
  }
}

void Dataset::commit() {
  const Exclusive lock(mutex_.get());
  require_leader();
  group_.store().require_writable(group_.path());
  Hierarchy& store = hierarchy();
  store.background().check();
  if (open_steps_ == 0) {
    store.flush_chunks(group_.path());
    if (!contents_.growing_is_recorded || contents_.stepped_above || prepared_in_)
      return store.refresh_consolidated();
    // The last writer may have been killed just before it showed its steps.
    require_own_steps();
    contents_.require_agreement(group_.store());
    return show_steps();
  }
  if (has_new_variables()) {
    store.background().wait();
    group_.reload();
    load();
  }
  require_times_written();
  for (const Stepped& one : contents_.stepped)
    require_no_padding_shown(one.variable->array(), one.axis, contents_.steps);
  if (store.background().has_finished(queued_commit_))
    stored_steps_ = std::make_shared<int64_t>(contents_.steps);
  const Commit commit(store, contents_, length_with_open(), stored_steps_, tried_length_);
  if (store.has_background()) {
    queued_commit_ = store.background().submit(contents_.stepped.size() * sizeof(Layout), [&] {
      // With a write buffer it is the commit that stores chunks, so it must not wait for later steps.
      const bool may_wait = store.settings().write_buffer_bytes == 0;
      return Background::Task{.run = [commit](Team*) { commit(); }, .committer = may_wait ? this : nullptr};
    });
  } else {
    try {
      commit();
    } catch (const Error& error) {
      if (error.kind() != Kind::exists) tried_length_ = length_with_open();
      throw;
    } catch (const std::bad_alloc&) {
      tried_length_ = length_with_open();
      throw;
    }
  }
  contents_.steps = length_with_open();
  open_steps_ = last_begun_ = 0;
  for (Stepped& one : contents_.stepped) {
    one.stored_length = contents_.steps;
    store.forget_written_boxes(one.variable->path());
  }
}

}  // namespace zarr::core
