#include "tree/appender.h"

#include <set>

#include "chunks/padding.h"
#include "chunks/trim.h"
#include "tree/resize.h"

namespace zarr::core {
namespace {

// Returns the new metadata. `check` is given the stored length first.
Json store_length(const Appender::Member& member, const ArraySnapshot& snapshot, int64_t length,
                  FunctionRef<void(int64_t)> check) {
  return store_shape(*member.array, snapshot, [&](Shape shape) {
    check(std::exchange(shape[member.axis], length));
    return shape;
  });
}

void store_rows(Node& group, int64_t rows) {
  group.edit_attributes([&](Json& attributes) { attributes.set("length", rows); });
}

}  // namespace

// All that a commit needs, so that it can run after its Appender has moved on.
struct Appender::Commit {
  void operator()() const {
    hierarchy->chunks().settle(path);
    ChangedNodes nodes;
    for (const ArraySnapshot& snapshot : snapshots) nodes[snapshot.path];
    if (form == Form::dataset) {
      // Its arrays must agree in length, so no other thread may publish some of them meanwhile.
      hierarchy->consolidated().publish(std::move(nodes), {},
                                        [&](ChangedNodes& changed) { lengthen(changed); });
    } else {
      lengthen(nodes);
      for (const auto& node : nodes) hierarchy->consolidated().note_change(node.first);
    }
    if (form == Form::ragged) {
      store_rows(*group, steps);
      hierarchy->consolidated().refresh(ConsolidatedMetadata::Scope::commit);
    }
    *last_stored = steps;
  }

  void lengthen(ChangedNodes& changed) const {
    hierarchy->for_each_node(members.size(), [&](size_t i) {
      const int64_t before = *last_stored;
      int64_t longest = std::max(before, tried_length);
      const auto require_no_other_writer = [&](int64_t stored) {
        // A ragged array's rows do not tell how long its arrays are.
        if (form == Form::ragged) return;
        // If the answer to our own put was lost, we come here again and find its length.
        if (stored < before || stored > std::exchange(longest, steps))
          throw Error(Kind::exists, "it has ", stored, " steps, not ", before,
                      ", so another writer is at work");
      };
      changed.at(snapshots[i].path).array_document = store_length(
          members[i], snapshots[i], members[i].length + members[i].added, require_no_other_writer);
    });
  }

  Hierarchy* hierarchy;
  std::string path;
  Form form;
  std::shared_ptr<Node> group;
  std::vector<Member> members;
  std::vector<ArraySnapshot> snapshots;
  int64_t steps;
  int64_t tried_length;
  std::shared_ptr<int64_t> last_stored;
};

Appender::Appender(Hierarchy& hierarchy, std::string path, Form form, std::shared_ptr<Node> group)
    : hierarchy_(hierarchy), path_(std::move(path)), form_(form), group_(std::move(group)) {
  hierarchy_.chunks().wait_for_commits();  // The owner is about to read the stored lengths.
}

Appender::Appender(Hierarchy& hierarchy, std::string path)
    : Appender(hierarchy, std::move(path), Form::dataset, nullptr) {}

Appender::Appender(const std::shared_ptr<Node>& group)
    : Appender(group->hierarchy(), group->path(), Form::ragged, group) {}

Appender::~Appender() {
  if (!is_deferred_) return;
  Claims& claims = hierarchy_.claims();
  const std::lock_guard lock(claims.mutex_);
  claims.deferred_commits_.erase(this);
}

void Appender::claim(Hierarchy& hierarchy, const std::string& path) {
  Claims& claims = hierarchy.claims();
  const std::lock_guard lock(claims.mutex_);
  claims.turns_.try_emplace(path);
}

void Appender::append(Array& array, int64_t axis, int64_t count, WriteInput& input,
                      const std::optional<Query::Strides>& strides) {
  const KeyLock lock = lock_shape(array);
  // Other threads may be using the handle, so only this snapshot assumes the longer shape.
  ArraySnapshot longer = snapshot_for_reshaping(array);
  Shape shape = longer.layout->metadata.shape;
  Query added = Query::all(shape.size());
  added.strides = strides;
  array.with_error_context([&] {
    require_axis(axis, shape.size());
    if (count < 0) throw Error(Kind::invalid_argument, "the length ", count, " is negative");
    added.axes[axis] = Range{shape[axis], count};
    shape[axis] = checked_add(shape[axis], count);
  });
  const int64_t before = shape[axis] - count;
  longer.layout = std::make_shared<const Layout>(*longer.layout, std::move(shape));
  longer.skip_existence_check = true;
  const CheckedWrite write(std::move(longer), &added, input, {.may_wait = false});

  Appender appender(array.hierarchy(), array.path(), Form::array, nullptr);
  const std::shared_ptr<Array> borrowed(std::shared_ptr<void>(), &array);
  appender.reset({{borrowed, static_cast<size_t>(axis), before}}, before);
  appender.begin(count, [] {});
  try {
    array.hierarchy().chunks().write(write);
  } catch (...) {
    appender.undo();
    throw;
  }
  if (count > 0) appender.commit_or_undo();
}

void Appender::assume_length(Array& array, int64_t axis, int64_t length) {
  require_axis(axis, array.layout()->metadata.rank());
  if (array.is_variable())
    throw Error(Kind::invalid_argument, "its length is its dataset's; open the array by itself");
  if (length < -1) throw Error(Kind::invalid_argument, "the length ", length, " is negative");
  array.assume(length < 0 ? std::nullopt : std::optional(Array::Assumed{static_cast<size_t>(axis), length}));
}

int64_t Appender::stored_rows(const Json& attributes) {
  const int64_t rows = parse_field(attributes, "length", [](const Json& length) { return length.integer(); });
  if (rows < 0 || rows == INT64_MAX) throw Error(Kind::corrupt, "its length cannot be ", rows);
  return rows;
}

void Appender::assume_lengths() {
  if (form_ == Form::array) return;
  for (const Member& member : members_)
    member.array->assume(Array::Assumed{member.axis, member.length + member.added});
}

void Appender::reset(std::vector<Member> members, int64_t steps) {
  std::set<const Array*> kept;
  for (const Member& member : members) kept.insert(member.array.get());
  for (const Member& member : members_) {
    if (!kept.contains(member.array.get())) member.array->assume(std::nullopt);
  }
  members_ = std::move(members);
  steps_ = steps;
  for (Member& member : members_) member.added = open_steps_;
  assume_lengths();
}

// Empty if the metadata no longer tells.
std::optional<int64_t> Appender::stored_steps() const {
  if (form_ == Form::ragged) {
    group_->reload();
    return group_->with_error_context([&] { return stored_rows(*group_->attributes()); });
  }
  if (members_.empty()) return std::nullopt;
  const auto metadata = read_metadata_file(hierarchy_.store(), members_[0].array->snapshot().metadata_key());
  const Json& shape = metadata ? metadata->get("shape") : Json();
  const size_t axis = members_[0].axis;
  if (!shape.is_list() || shape.list().size() <= axis || !shape.list()[axis].is_number()) return std::nullopt;
  return parse_number<int64_t>(shape.list()[axis].number_text());
}

bool Appender::keeps_turn() {
  check();
  Claims& claims = hierarchy_.claims();
  std::unique_lock lock(claims.mutex_);
  const bool appended_last = std::exchange(claims.turns_[path_], this) == this;
  lock.unlock();
  if (has_turn() && open_steps_ > 0) return true;
  // While a commit is queued, the stored length trails our own.
  if (has_turn() && appended_last &&
      (!hierarchy_.chunks().has_run(queued_commit_) || stored_steps() == steps_))
    return true;
  give_up_turn();
  return false;
}

void Appender::take_turn() {
  Claims& claims = hierarchy_.claims();
  const std::lock_guard lock(claims.mutex_);
  claims.turns_[path_] = this;
  turn_taken_in_ = fork_generation();
  queued_commit_ = 0;
  writes_alone_ = true;
}

ArraySnapshot Appender::snapshot_for_writing(Array& array) const {
  ArraySnapshot snapshot = array.snapshot();
  if (writes_alone_) snapshot.guard = Guard::if_available;
  return snapshot;
}

void Appender::begin(int64_t count, FunctionRef<void()> write, ShapeView growth) {
  const auto growth_of = [&](size_t i) { return growth.empty() ? count : growth[i]; };
  hierarchy_.store().with_error_context(path_, [&] {
    checked_add(length(), count);
    for (size_t i = 0; i < members_.size(); ++i)
      checked_add(members_[i].length + members_[i].added, growth_of(i));
  });
  const auto grow = [&](int64_t sign) {
    open_steps_ += sign * count;
    for (size_t i = 0; i < members_.size(); ++i) members_[i].added += sign * growth_of(i);
    assume_lengths();
  };
  grow(1);
  try {
    write();
  } catch (...) {
    grow(-1);
    throw;
  }
  last_begun_ = count;
}

void Appender::commit() {
  ChunkIO& io = hierarchy_.chunks();
  if (io.has_run(queued_commit_)) last_stored_ = std::make_shared<int64_t>(steps_);
  Commit commit{&hierarchy_, path_, form_, group_, members_, {}, length(), tried_length_, last_stored_};
  for (const Member& member : members_) {
    const ArraySnapshot& snapshot = commit.snapshots.emplace_back(member.array->snapshot());
    // Only a dataset's steps may be left unwritten.
    if (form_ == Form::dataset) require_no_padding_shown(snapshot, member.axis, member.length);
  }
  try {
    // A plain append is stored when it returns, and so is a deferred commit, which a flush has asked for.
    if (form_ != Form::array && !is_deferred_) {
      queued_commit_ = io.run_commit(this, members_.size() * sizeof(Layout), std::move(commit));
    } else {
      commit();
    }
  } catch (const Error& error) {
    // What another writer has stored must never pass for ours.
    if (error.kind() != Kind::exists) tried_length_ = length();
    throw;
  } catch (const std::bad_alloc&) {
    tried_length_ = length();
    throw;
  }
  steps_ = length();
  open_steps_ = last_begun_ = tried_length_ = 0;
  for (Member& member : members_) {
    member.length += std::exchange(member.added, 0);
    io.forget_written_boxes(member.array->path());
  }
}

void Appender::commit_or_undo() {
  try {
    commit();
  } catch (Error& error) {
    if (!undo()) error.append("; the new values may be stored all the same, so refresh before trying again");
    throw;
  } catch (const std::bad_alloc&) {
    undo();
    throw;
  }
}

// Drops the open steps, and takes back what they stored. Returns false if the longer length may have stayed.
// It follows a failure, which is the one to report.
bool Appender::undo() {
  const int64_t tried = tried_length_;
  const int64_t open = open_steps_;
  drop_open_steps();
  bool is_undone = tried == 0;
  try {
    const std::optional<int64_t> stored = stored_steps();
    const bool was_stored = tried > 0 && stored == tried;
    if (was_stored) store_steps(steps_);
    is_undone = true;
    // What lies past a ragged array's last row harms no reader, but an array's would show if it were resized.
    if (form_ == Form::array && (was_stored || stored == steps_)) {
      const ArraySnapshot array = members_[0].array->snapshot();
      Shape kept = array.layout->metadata.shape;
      kept[members_[0].axis] = steps_;
      Shape written = kept;
      written[members_[0].axis] += open;
      clear_outside(array, {written, kept, kept}, false);
    }
  } catch (const std::exception&) {
    return is_undone;
  }
  return true;
}

bool Appender::defer_commit(const std::function<void()>& at_flush) {
  if (!hierarchy_.chunks().gathers_writes()) return false;
  Claims& claims = hierarchy_.claims();
  const std::lock_guard lock(claims.mutex_);
  claims.deferred_commits_.try_emplace(this, at_flush);
  return is_deferred_ = true;
}

void Appender::drop_open_steps() {
  give_up_turn();
  open_steps_ = last_begun_ = tried_length_ = 0;
  for (Member& member : members_) {
    member.added = 0;
    hierarchy_.chunks().forget_written_boxes(member.array->path());
  }
  assume_lengths();
}

// Whatever is stored.
void Appender::store_steps(int64_t steps) {
  if (form_ == Form::ragged) return store_rows(*group_, steps);
  for_each_member([&](const Member& member, const ArraySnapshot& snapshot) {
    if (form_ == Form::array || member.stored_length != steps)
      store_length(member, snapshot, steps, [](int64_t) {});
  });
  if (form_ == Form::array) hierarchy_.consolidated().note_change(path_);
}

void Appender::for_each_member(FunctionRef<void(const Member&, const ArraySnapshot&)> task) const {
  const bool any_thread = std::all_of(members_.begin(), members_.end(), [](const Member& member) {
    return member.array->layout()->runs_on_any_thread();
  });
  hierarchy_.for_each_node(
      members_.size(), [&](size_t i) { task(members_[i], snapshot_for_writing(*members_[i].array)); },
      any_thread);
}

void Appender::truncate(int64_t steps, FunctionRef<void()> publish) {
  if (form_ == Form::ragged) {
    // What the arrays hold past the last row harms no reader, and the next append overwrites it.
    store_steps(steps);
    reset({}, steps);
    return publish();
  }
  // This is a commit backwards, so that the shortest stored length covers whole steps at every moment.
  writes_alone_ = true;
  steps_ = steps;
  for (Member& member : members_) member.length = steps;
  drop_open_steps();
  publish();
  store_steps(steps);
  Store& store = hierarchy_.store();
  for_each_member([&](const Member& member, const ArraySnapshot& snapshot) {
    clear_past_end(snapshot, member.axis, member.stored_length);
    store.remove_leftovers(snapshot.path);
  });
  for (std::string_view folder = path_;; folder = parent_of(folder)) {
    store.remove_leftovers(std::string(folder));
    if (folder.empty()) break;
  }
  take_turn();
}

void Appender::follow(int64_t steps, int64_t open_steps, int64_t last_begun) {
  give_up_turn();
  writes_alone_ = true;
  steps_ = steps;
  open_steps_ = open_steps;
  last_begun_ = last_begun;
  for (Member& member : members_) std::tie(member.length, member.added) = std::tie(steps, open_steps);
  assume_lengths();
}

}  // namespace zarr::core
