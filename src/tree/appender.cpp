#include "tree/appender.h"

#include <set>

#include "base/first_failure.h"
#include "chunks/padding.h"
#include "chunks/trim.h"
#include "tree/reshape.h"
#include "tree/resize.h"

namespace zarr::core {
namespace {

// Returns what has changed. `check` is given the stored length first.
NodeChange store_length(const Appender::Member& member, const ArraySnapshot& snapshot, Guard guard,
                        int64_t length, FunctionRef<void(int64_t)> check) {
  Json document = member.file->store(snapshot, guard, length, check);
  if (document.is_null()) {
    member.array->note_length(member.axis, length);
    return {.length = NodeChange::Length{snapshot.layout->metadata.format, member.axis, length}};
  }
  member.array->note_reshaped(document);
  return {.array_document = std::move(document)};
}

void store_rows(Node& group, int64_t rows, const Claim* claim) {
  group.edit_attributes_under(claim, [&](Json& attributes) { attributes.set("length", rows); });
}

}  // namespace

// All that a commit needs, so that it can run after its Appender has moved on.
struct Appender::Commit {
  void operator()() const {
    Store& store = hierarchy->store();
    ConsolidatedMetadata& consolidated = hierarchy->consolidated();
    // A folder checks the claim at each change, but a bucket does not for a new chunk.
    if (form == Form::dataset && store.traits().is_bucket) check_claim();
    hierarchy->chunks().settle(path);
    if (log) log->log_blanks(snapshots, {*last_stored, steps - *last_stored}, revision, *claim);
    ChangedNodes nodes;
    for (const ArraySnapshot& snapshot : snapshots) nodes[snapshot.path];
    if (form == Form::dataset) {
      // Its arrays must agree in length, so no other thread may publish some of them meanwhile.
      consolidated.publish(
          std::move(nodes), {}, [&](ChangedNodes& changed) { lengthen(changed); }, claim.get());
      // Until then a zip has nothing that outlasts the process.
      if (store.traits().is_private) store.flush();
    } else {
      lengthen(nodes);
      for (const auto& node : nodes) consolidated.note_change(node.first);
    }
    if (form == Form::ragged) {
      store_rows(*group, steps, claim.get());
      consolidated.refresh(ConsolidatedMetadata::Scope::commit);
    }
    *last_stored = steps;
    claim->kept_files().close(false);
    if (log) log->note_commit(steps);
  }

  void check_claim() const {
    hierarchy->store().with_error_context(path, [&] { claim->check(); });
  }

  void lengthen(ChangedNodes& changed) const {
    hierarchy->for_each_node(members.size(), [&](size_t i) {
      const int64_t before = *last_stored;
      int64_t longest = std::max(before, tried_length);
      const auto require_no_other_writer = [&](int64_t stored) {
        // A ragged array's rows do not tell how long its arrays are.
        if (form == Form::ragged) return;
        // If the answer to our own put was lost, we come here again and find its length.
        if (stored < before || stored > std::exchange(longest, steps)) {
          claim->check();
          throw Error(Kind::exists, "it has ", stored, " steps, not ", before,
                      ", so another writer is at work");
        }
      };
      changed.at(snapshots[i].path) = store_length(
          members[i], snapshots[i], guard, members[i].length + members[i].added, require_no_other_writer);
    });
    // A newer writer may have copied a file just before its digit changed.
    if (hierarchy->store().traits().is_folder) check_claim();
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
  std::shared_ptr<Claim> claim;
  Guard guard;
  std::shared_ptr<StepLog> log;
  int64_t revision;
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
  for (const Member& member : members_) {
    if (form_ != Form::array) member.array->assume(member.array->assumed());  // It may outlive the claim.
  }
  if (!is_deferred_) return;
  Claims& claims = hierarchy_.claims();
  const std::lock_guard lock(claims.mutex_);
  claims.deferred_commits_.erase(this);
}

void Appender::claim(Hierarchy& hierarchy, const std::string& path) {
  Claims& claims = hierarchy.claims();
  const std::lock_guard lock(claims.mutex_);
  claims.paths_.insert(path);
}

void Appender::append(Array& array, int64_t axis, int64_t count, WriteInput& input,
                      const std::optional<Query::Strides>& strides) {
  const KeyLock lock = lock_shape(array);
  require_reshapable(array);
  array.with_error_context([&] { require_axis(axis, array.layout()->metadata.rank()); });
  Appender appender(array.hierarchy(), array.path(), Form::array, nullptr);
  Member member{{std::shared_ptr<void>(), &array}, static_cast<size_t>(axis), 0};
  appender.claim_arrays({&member, 1}, {});
  // Other threads may be using the handle, so only this snapshot assumes the longer shape.
  array.reload_after_commits();
  ArraySnapshot longer = appender.snapshot_of(member);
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
  longer.open.first = member.length = before;
  const CheckedWrite write(std::move(longer), &added, input, {.may_wait = false});

  appender.reset({member}, before);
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
  if (length < 0) return array.assume(std::nullopt);
  if (!array.growing_axis()) mark_written_ahead(array, static_cast<size_t>(axis));
  array.assume(Array::Assumed{static_cast<size_t>(axis), length},
               {.first = array.stored_shape()[axis], .first_may_be_stale = true});
}

int64_t Appender::stored_rows(const Json& attributes) {
  const int64_t rows = parse_field(attributes, "length", [](const Json& length) { return length.integer(); });
  if (rows < 0 || rows == INT64_MAX) throw Error(Kind::corrupt, "its length cannot be ", rows);
  return rows;
}

void Appender::assume_length_of(const Member& member) {
  const OpenSteps open{
      .first = member.length, .may_wait = form_ == Form::dataset && !is_shared_, .claim = claim_};
  member.array->assume(Array::Assumed{member.axis, member.length + member.added},
                       open_steps_ > 0 ? open : OpenSteps());
}

void Appender::assume_lengths() {
  if (form_ == Form::array) return;
  for (const Member& member : members_) assume_length_of(member);
}

void Appender::add_member(Member member) {
  member.added = open_steps_;
  assume_length_of(members_.emplace_back(std::move(member)));
}

void Appender::reset(std::vector<Member> members, int64_t steps, int64_t revision) {
  std::set<const Array*> kept;
  for (const Member& member : members) kept.insert(member.array.get());
  for (const Member& member : members_) {
    if (!kept.contains(member.array.get())) member.array->assume(std::nullopt);
  }
  members_ = std::move(members);
  steps_ = steps;
  revision_ = revision;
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
  return members_[0].file->read(snapshot_of(members_[0]));
}

ArraySnapshot Appender::snapshot_for_writing(Array& array) const {
  ArraySnapshot snapshot = array.snapshot();
  if (writes_alone_) snapshot.guard = Guard::if_available;
  return snapshot;
}

ArraySnapshot Appender::snapshot_for_revising(Array& array) const {
  ArraySnapshot snapshot = snapshot_for_writing(array);
  snapshot.open.claim = claim_;
  snapshot.revises_in_place = snapshot.growing_axis && !hierarchy_.settings().fsync;
  return snapshot;
}

void Appender::log_revising(const Array& array, Range steps) {
  if (log_) log_->log_revising(array.path(), steps, steps_, *claim_);
}

// For the appender's own changes, which are under its claim even while no step is open.
ArraySnapshot Appender::snapshot_of(const Member& member) const {
  ArraySnapshot snapshot = snapshot_for_writing(*member.array);
  snapshot.growing_axis = member.axis;
  snapshot.open.claim = claim_;
  return snapshot;
}

std::vector<ArraySnapshot> Appender::snapshots() const {
  std::vector<ArraySnapshot> all;
  all.reserve(members_.size());
  for (const Member& member : members_) all.push_back(snapshot_of(member));
  return all;
}

Guard Appender::metadata_guard() const {
  return form_ == Form::array && writes_alone_ ? Guard::if_available : hierarchy_.claims().guard_for(path_);
}

void Appender::add_open_steps(int64_t count, ShapeView growth, int64_t sign) {
  open_steps_ += sign * count;
  for (size_t i = 0; i < members_.size(); ++i)
    members_[i].added += sign * (growth.empty() ? count : growth[i]);
  assume_lengths();
}

void Appender::begin(int64_t count, FunctionRef<void()> write, ShapeView growth) {
  hierarchy_.store().with_error_context(path_, [&] {
    checked_add(length(), count);
    for (size_t i = 0; i < members_.size(); ++i)
      checked_add(members_[i].length + members_[i].added, growth.empty() ? count : growth[i]);
  });
  add_open_steps(count, growth, 1);
  try {
    write();
  } catch (...) {
    add_open_steps(count, growth, -1);
    throw;
  }
  last_begun_ = count;
}

void Appender::commit() {
  ChunkIO& io = hierarchy_.chunks();
  if (io.has_run(queued_commit_)) last_stored_ = std::make_shared<int64_t>(steps_);
  Commit commit{&hierarchy_,   path_,        form_,  group_,           members_, snapshots(), length(),
                tried_length_, last_stored_, claim_, metadata_guard(), log_,     revision_};
  // Only a dataset's steps may be left unwritten.
  for (size_t i = 0; form_ == Form::dataset && i < members_.size(); ++i)
    require_no_padding_shown(commit.snapshots[i], members_[i].axis, members_[i].length);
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
  assume_lengths();
}

void Appender::commit_first(int64_t count) {
  const int64_t later = open_steps_ - count;
  if (later == 0) return commit();
  add_open_steps(later, {}, -1);
  FirstFailure failure;
  failure.attempt([&] { commit(); });
  add_open_steps(later, {}, 1);
  failure.rethrow();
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
      const ArraySnapshot array = snapshot_of(members_[0]);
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
  if (form_ == Form::ragged) return store_rows(*group_, steps, claim_.get());
  for_each_member([&](const Member& member, const ArraySnapshot& snapshot) {
    if (form_ == Form::array || member.stored_length != steps)
      store_length(member, snapshot, metadata_guard(), steps, [](int64_t) {});
  });
  if (form_ == Form::array) hierarchy_.consolidated().note_change(path_);
}

void Appender::for_each_member(FunctionRef<void(const Member&, const ArraySnapshot&)> task) const {
  const bool any_thread = std::all_of(members_.begin(), members_.end(), [](const Member& member) {
    return member.array->layout()->runs_on_any_thread();
  });
  hierarchy_.for_each_node(
      members_.size(), [&](size_t i) { task(members_[i], snapshot_of(members_[i])); }, any_thread);
}

void Appender::truncate(int64_t steps, FunctionRef<void()> publish) {
  if (form_ == Form::ragged) {
    // What the arrays hold past the last row harms no reader, and the next append overwrites it.
    hierarchy_.consolidated().withhold({path_}, Extent::all_below, [&] { store_steps(steps); });
    reset({}, steps);
    return publish();
  }
  // This is a commit backwards, so that the shortest stored length covers whole steps at every moment.
  writes_alone_ = true;
  steps_ = steps;
  for (Member& member : members_) member.length = steps;
  drop_open_steps();
  hierarchy_.chunks().settle(path_);
  hierarchy_.consolidated().look_around_again();
  publish();
  store_steps(steps);
  start_log();
  Store& store = hierarchy_.store();
  for_each_member([&](const Member& member, ArraySnapshot snapshot) {
    // Readers may still be looking at steps that were committed.
    snapshot.open.first = member.stored_length;
    clear_past_end(snapshot, member.axis, member.stored_length);
    store.remove_leftovers(snapshot.path);
  });
  for (std::string_view folder = path_;; folder = parent_of(folder)) {
    store.remove_leftovers(std::string(folder));
    if (folder.empty()) break;
  }
  take_turn();
}

void Appender::start_log() {
  Store& store = hierarchy_.store();
  log_ = nullptr;
  if (!store.traits().is_folder) return;
  if (hierarchy_.settings().fsync) return StepLog::remove(store, *claim_);
  log_ =
      std::make_shared<StepLog>(StepLog::start(path_, snapshots(), steps_, revision_, is_shared_, *claim_));
}

Json Appender::lead() {
  writes_alone_ = true;
  if (!std::exchange(is_shared_, true) && open_steps_ > 0) {
    assume_lengths();
    hierarchy_.chunks().settle(path_);
  }
  return claim_ ? claim_->describe() : Json();
}

void Appender::follow(int64_t steps, int64_t open_steps, int64_t last_begun, const Json& claim) {
  give_up_turn();
  if (claim_ && open_steps_ == 0 && open_steps > 0) claim_->kept_files().close(false);
  if (claim != (claim_ ? claim_->describe() : Json()))
    claim_ = claim.is_null() ? nullptr : Claim::join(hierarchy_.store(), claim);
  writes_alone_ = is_shared_ = true;
  steps_ = steps;
  open_steps_ = open_steps;
  last_begun_ = last_begun;
  for (Member& member : members_) std::tie(member.length, member.added) = std::tie(steps, open_steps);
  assume_lengths();
}

}  // namespace zarr::core
