#include "tree/step_log.h"

#include <ctime>

#include "base/platform.h"
#include "chunks/chunk_io.h"
#include "store/local/file.h"

namespace zarr::core {
namespace {

// A resumed run reads all since the last sync, and a crash costs no more than that.
constexpr int64_t seconds_between_syncs = 60;

std::string print_line(Json::Object fields) { return Json(std::move(fields)).compact() + '\n'; }

std::string print_blanks(std::string_view array, int64_t step, ShapeView blanks) {
  return print_line({{"array", array}, {"step", step}, {"blank", Json::list_of(blanks)}});
}

// Runs task(i) for each array.
void for_each_array(std::span<const ArraySnapshot> arrays, bool is_worth_threads,
                    FunctionRef<void(size_t)> task) {
  const bool any_thread =
      is_worth_threads && std::all_of(arrays.begin(), arrays.end(), [](const ArraySnapshot& array) {
        return array.layout->runs_on_any_thread();
      });
  for_each_node(arrays[0].store(), arrays[0].io->settings().threads, arrays.size(), task, any_thread);
}

// zarr-python and TensorStore end a metadata file without a line break. They log no blank chunks.
bool was_reshaped_elsewhere(const ArraySnapshot& array) {
  const auto file = array.store().open(array.metadata_key());
  return file && as_text(file->whole()).ends_with('}');
}

}  // namespace

// One process looks at each chunk, which would hold up a commit where a thousand have written them.
int64_t StepLog::most_counted_chunks() const { return counts_all_ ? INT64_MAX : 64; }

void StepLog::parse_line(const Json& line) {
  if (const Json* synced = line.find("synced")) {
    synced_ = synced->integer();
    synced_at_ = line.at("at").integer();
    counts_all_ = line.get("counts_all") == true;
    for (const Json& name : line.at("arrays").list()) arrays_.insert(name.string());
  } else if (const Json* replaced = line.find("forget")) {
    arrays_.erase(replaced->string());
  } else if (const Json* closed = line.find("closed")) {
    const Shape time = parse_shape(*closed);
    if (time.size() == 2) closed_at_ = {time[0], time[1]};
    closed_in_boot_ = line.at("boot").string();
  } else {
    constexpr int64_t most_steps = int64_t{1} << 27;
    const int64_t step = line.at("step").integer();
    const Json::List& counts = line.at("blank").list();
    if (synced_ < 0 || step < synced_ || step - synced_ > most_steps) return;
    Shape& known = blanks_[line.at("array").string()];
    known.resize(std::max<size_t>(known.size(), step - synced_ + counts.size()));
    for (size_t i = 0; i < counts.size(); ++i) known[step - synced_ + i] = counts[i].integer();
  }
}

std::optional<StepLog> StepLog::read(Store& store, const std::string& path, const std::string& home) {
  StepLog log(store, path, home);
  const auto file = store.traits().is_folder ? store.open(log.key_) : nullptr;
  if (!file) return std::nullopt;
  log.synced_ = -1;
  const Bytes bytes = store.with_error_context(log.key_, [&] { return file->whole(); });
  for (const std::string_view line : split(as_text(bytes), '\n')) {
    try {
      if (!line.empty()) log.parse_line(Json::parse(line));
    } catch (const Error& error) {
      if (error.kind() != Kind::corrupt && error.kind() != Kind::limit) throw;
    }
  }
  return log.synced_ >= 0 ? std::optional(std::move(log)) : std::nullopt;
}

StepLog StepLog::start(const std::string& path, std::span<const ArraySnapshot> arrays, int64_t steps,
                       int64_t revision, bool is_shared, const Claim& claim) {
  Store& store = arrays[0].store();
  StepLog log(store, path, claim.folder());
  const std::optional<StepLog> last =
      was_reshaped_elsewhere(arrays[0]) ? std::nullopt : read(store, path, claim.folder());
  log.synced_ = last ? std::min(last->synced_, steps) : steps;
  log.synced_at_ = last ? last->synced_at_ : std::time(nullptr);
  log.revision_ = revision;
  log.counts_all_ = !is_shared;
  for (const ArraySnapshot& array : arrays) log.arrays_.emplace(relative_to(array.path, path));
  log.count_blanks(arrays, {log.synced_, steps - log.synced_});
  log.rewrite(claim);
  return log;
}

void StepLog::remove(Store& store, const Claim& claim) {
  store.erase(join_key(claim.folder(), step_log_name), &claim);
}

void StepLog::forget(Store& store, const std::string& path, const std::string& home,
                     const std::string& array) {
  if (store.traits().is_folder)
    StepLog(store, path, home).append(print_line({{"forget", relative_to(array, path)}}), nullptr);
}

// Returns the lines that tell what has changed.
std::string StepLog::count_blanks(std::span<const ArraySnapshot> arrays, Range steps) {
  if (steps.count <= 0) return "";
  std::vector<Shape> counts(arrays.size());
  // For a single step most answers are known, and waking a thread would cost more than the rest.
  for_each_array(arrays, steps.count > 1, [&](size_t i) {
    try {
      counts[i] = count_blank_chunks(arrays[i], steps, most_counted_chunks());
    } catch (const Error& error) {
      if (error.kind() != Kind::corrupt) throw;
    }
  });
  std::string lines;
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (std::count(counts[i].begin(), counts[i].end(), 0) == std::ssize(counts[i])) continue;
    const std::string name(relative_to(arrays[i].path, path_));
    lines += print_blanks(name, steps.start, counts[i]);
    Shape& known = blanks_[name];
    known.resize(std::max<size_t>(known.size(), steps.start + steps.count - synced_));
    std::copy(counts[i].begin(), counts[i].end(), known.begin() + (steps.start - synced_));
  }
  return lines;
}

// The log must itself outlast a crash.
void StepLog::rewrite(const Claim& claim) const {
  std::string text = print_line({{"synced", synced_},
                                 {"at", synced_at_},
                                 {"arrays", Json::list_of(arrays_)},
                                 {"counts_all", counts_all_}});
  for (const auto& [array, counts] : blanks_) text += print_blanks(array, synced_, counts);
  store_->with_error_context(key_, [&] {
    try {
      PendingFile pending(store_->location(key_), true, claim.staging_folder());
      pending.file().write(0, std::array{as_bytes(text)});
      pending.commit();
    } catch (const Error&) {
      claim.check();
      throw;
    }
  });
}

void StepLog::append(const std::string& lines, const Claim* claim) const {
  Edit edit;
  const auto add = [&](Value* old) -> Change {
    if (old == nullptr) return {};
    // The last try may have left half a line.
    edit = {old->size(), {as_bytes("\n"), as_bytes(lines)}};
    if (old->is_editable()) return {.action = Change::Action::edit, .edits = {&edit, 1}};
    edit.pieces.insert(edit.pieces.begin(), old->whole());
    return {Change::Action::put, edit.pieces};
  };
  store_->update(key_, add, Guard::if_available, claim);
}

void StepLog::log_blanks(std::span<const ArraySnapshot> arrays, Range steps, int64_t revision,
                         const Claim& claim) {
  if (revision != revision_) {
    *this = start(path_, arrays, steps.start, revision, !counts_all_, claim);
  } else if (const auto outcome = sync_ ? sync_->disk.outcome() : std::nullopt) {
    finish_sync(*outcome, claim);
  }
  if (const std::string lines = count_blanks(arrays, steps); !lines.empty()) append(lines, &claim);
}

void StepLog::log_revising(const std::string& array, Range steps, int64_t committed, const Claim& claim) {
  constexpr int64_t any_count = INT32_MAX;
  const int64_t first = std::max(steps.start, synced_);
  const int64_t end = std::min(steps.start + steps.count, committed);
  if (first >= end) return;
  const std::string name(relative_to(array, path_));
  Shape& known = blanks_[name];
  known.resize(std::max<size_t>(known.size(), committed - synced_));
  const auto at = [&](int64_t step) { return known.begin() + (step - synced_); };
  if (std::count(at(first), at(end), any_count) == end - first) return;
  // The later steps mostly follow, and one line for each would cost more than a tiny step.
  const auto last = std::find(at(end), at(committed), any_count);
  append(print_blanks(name, first, Shape(last - at(first), any_count)), &claim);
  std::fill(at(first), last, any_count);
}

void StepLog::note_commit(int64_t steps) noexcept {
  const int64_t now = std::time(nullptr);
  if (sync_ || (now >= synced_at_ && now - seconds_between_syncs < synced_at_)) return;
  try {
    sync_ = std::make_shared<const Sync>(Sync{DiskSync(store_->location(key_)), steps, now});
  } catch (const std::exception&) {
    return;  // The commit has succeeded, and the next one tries again.
  }
}

// A failed sync may concern any file of the file system, so it only leaves the mark where it is.
void StepLog::finish_sync(bool succeeded, const Claim& claim) {
  const auto sync = std::exchange(sync_, nullptr);
  synced_at_ = sync->at;
  if (!succeeded) return;
  for (auto& [array, counts] : blanks_)
    counts.erase(counts.begin(), counts.begin() + std::min(std::ssize(counts), sync->steps - synced_));
  std::erase_if(blanks_, [](const auto& entry) { return entry.second.empty(); });
  synced_ = sync->steps;
  rewrite(claim);
}

void StepLog::close(std::span<const ArraySnapshot> arrays, int64_t steps, const Claim& claim) {
  if (sync_) finish_sync(sync_->disk.wait(), claim);
  // A committed step may have been given the fill value since.
  append(count_blanks(arrays, {synced_, steps - synced_}), &claim);
  if (const auto now = changed_at(key_))
    append(print_line({{"closed", Json::List{now->first, now->second}}, {"boot", boot_id()}}), &claim);
}

// Of the key or, if it is absent, of the nearest folder above it.
std::optional<StepLog::Time> StepLog::changed_at(std::string_view key) const {
  for (; !key.empty(); key = parent_of(key)) {
    const auto info =
        store_->with_error_context(key, [&] { return file_info(store_->location(std::string(key))); });
    if (info) return info->changed;
  }
  return std::nullopt;
}

// A killed job's last steps are always checked, since other nodes may have written them.
bool StepLog::may_have_crashed() const { return closed_in_boot_.empty() || closed_in_boot_ != boot_id(); }

// An open step changes its shard too. But long after the last commit, that commit was on the disk.
bool StepLog::was_edited_later(const ArraySnapshot& array, std::string_view key) const {
  if (closed_at_) return changed_at(key) >= closed_at_;
  const auto committed = changed_at(array.metadata_key());
  return committed && changed_at(key) > Time(committed->first + seconds_between_syncs, committed->second);
}

bool StepLog::may_have_lost_length(const ArraySnapshot& array, int64_t stored_length) const {
  return may_have_crashed() && stored_length >= synced_ && arrays_.contains(relative_to(array.path, path_)) &&
         !was_edited_later(array, array.metadata_key()) && !was_reshaped_elsewhere(array);
}

std::optional<int64_t> StepLog::find_lost_step(const ArraySnapshot& array, Range steps) const {
  const auto is_untouched = [&](int64_t step) {
    bool was_edited = false;
    visit_box(chunks_of_steps(array, {step, 1}), [&](const Shape& index) {
      was_edited = was_edited || was_edited_later(array, array.key_of(index));
    });
    return !was_edited;
  };
  const auto damaged = find_damaged_step(array, steps);
  steps.count = damaged.value_or(steps.start + steps.count) - steps.start;
  const Shape found = steps.count > 0 ? count_blank_chunks(array, steps, most_counted_chunks()) : Shape();
  const auto logged = blanks_.find(relative_to(array.path, path_));
  for (int64_t i = 0; i < steps.count; ++i) {
    const int64_t allowed = logged != blanks_.end() && i < std::ssize(logged->second) ? logged->second[i] : 0;
    if (found[i] > allowed && is_untouched(steps.start + i)) return steps.start + i;
  }
  return damaged && is_untouched(*damaged) ? damaged : std::nullopt;
}

int64_t StepLog::count_whole_steps(std::span<const ArraySnapshot> arrays, int64_t steps) const {
  if (steps <= synced_ || !may_have_crashed() ||
      std::any_of(arrays.begin(), arrays.end(), was_reshaped_elsewhere))
    return steps;
  Shape whole(arrays.size(), steps);
  for_each_array(arrays, true, [&](size_t i) {
    // Of an array that has joined since, nothing is known.
    if (arrays_.contains(relative_to(arrays[i].path, path_)))
      whole[i] = find_lost_step(arrays[i], {synced_, steps - synced_}).value_or(steps);
  });
  return *std::min_element(whole.begin(), whole.end());
}

}  // namespace zarr::core
