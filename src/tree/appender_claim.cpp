// How an Appender gets, keeps and gives up the writer's claim.
#include "base/first_failure.h"
#include "tree/appender.h"

namespace zarr::core {
namespace {

// Makes a new file or version of the key with the same meaning. A bucket's versions follow the bytes.
void renew(Store& store, const std::string& key, const Claim& claim) {
  std::vector<Bytes> pieces;
  const auto copy = [&](Value* old) -> Change {
    if (old == nullptr) return {};
    pieces = {old->whole()};
    if (!store.traits().is_folder) pieces.push_back(as_bytes("\n"));
    return {Change::Action::put, pieces};
  };
  store.update(key, copy, Guard::if_available, &claim);
}

// The length comes first, since it tells which shards the displaced writer may still be filling. Those that
// lie wholly past it are erased or overwritten anyway.
void renew_growing_files(const ArraySnapshot& array, const Claim& claim) {
  Store& store = array.store();
  renew(store, array.metadata_key(), claim);
  if (!store.traits().is_folder || !array.layout->has_chain() || !array.layout->chain().grows_in_place())
    return;
  const int64_t length = array.with_error_context([&] { return array.read_stored_length(); });
  visit_box(chunks_of_steps(array, {length, 1}),
            [&](const Shape& index) { renew(store, array.key_of(index), claim); });
}

}  // namespace

bool Appender::is_home(Array& array, const std::string& dataset) {
  const auto& names = array.layout()->metadata.dimension_names;
  return names.size() == 1 && array.path() == join_key(dataset, names[0]);
}

void Appender::take_claim(std::span<const Member> arrays, const Claim::Request& request) {
  Store& store = hierarchy_.store();
  claim_ = nullptr;
  log_ = nullptr;
  const auto claim = Claim::take(store, request);
  claim->fence_displaced([&] {
    hierarchy_.for_each_node(arrays.size(),
                             [&](size_t i) { renew_growing_files(snapshot_of(arrays[i]), *claim); });
    if (group_) renew(store, group_->attributes_key(), *claim);
  });
  last_claim_ = claim_ = claim;
  claimed_in_ = fork_generation();
  is_claim_new_ = true;
}

bool Appender::claim_members(std::function<void()> before_displacing) {
  if (claim_ && claimed_in_ == fork_generation() && !claim_->is_released()) {
    hierarchy_.store().with_error_context(path_, [&] { claim_->check(); });
    return false;
  }
  // What an earlier handle of this store has left waiting still needs that one's claim.
  hierarchy_.chunks().settle(path_);
  Claim::Request request{{}, Claim::Term::until_close, {}, std::move(before_displacing)};
  for (const Member& member : members_) {
    request.folders.push_back(member.array->path());
    if (is_home(*member.array, path_)) std::swap(request.folders.front(), request.folders.back());
  }
  take_claim(members_, request);
  return true;
}

void Appender::regain_claim() {
  if (has_claim() || open_steps_ == 0 || members_.empty()) return;
  claim_members({});
  assume_lengths();
  start_log();
}

void Appender::claim_arrays(std::span<const Member> arrays, std::function<void()> hurry) {
  if (!claim_) claim_ = last_claim_.lock();
  if (has_claim() || (claim_ && open_steps_ > 0 && has_turn())) return;
  take_claim(arrays, {{arrays[0].array->path()}, Claim::Term::one_append, std::move(hurry)});
  // A folder's claim needs no locks, but a bucket's needs the conditions that guard an update anyway.
  if (form_ == Form::array) writes_alone_ = hierarchy_.store().traits().is_folder;
}

std::shared_ptr<Claim> Appender::exclude_others(Array& array) {
  const size_t rank = array.layout()->metadata.rank();
  if (rank == 0) return nullptr;
  Appender appender(array.hierarchy(), array.path(), Form::array, nullptr);
  const Member member{{std::shared_ptr<void>(), &array}, 0, 0};
  appender.claim_arrays({&member, 1}, {});
  return appender.claim_;
}

void Appender::end_append() {
  if (open_steps_ == 0) claim_ = nullptr;
}

void Appender::forget_lost_claim() {
  if (has_claim()) return;
  claim_ = nullptr;
  log_ = nullptr;
}

void Appender::close() {
  FirstFailure failure;
  if (log_ && has_claim()) {
    failure.attempt([&] {
      try {
        log_->close(snapshots(), steps_, *claim_);
      } catch (const Error& error) {
        // Its steps are another writer's concern now, or were deleted.
        if (error.kind() != Kind::exists && error.kind() != Kind::not_found) throw;
      }
    });
  }
  if (claim_) claim_->release();
  forget_lost_claim();
  failure.rethrow();
}

bool Appender::has_stored_at_most(int64_t steps) const {
  // A commit reaches the last member last.
  return std::any_of(members_.rbegin(), members_.rend(),
                     [&](const Member& member) { return member.file->read(snapshot_of(member)) <= steps; });
}

bool Appender::is_stored_as_known() const {
  const auto has_its_length = [&](const Member& member) {
    return member.file->read(snapshot_of(member)) == member.length;
  };
  // Another appender may have cut a ragged array, and filled it up to as many rows again.
  return stored_steps() == steps_ &&
         (form_ == Form::dataset || std::all_of(members_.begin(), members_.end(), has_its_length));
}

bool Appender::keeps_turn() {
  check();
  if (has_turn() && open_steps_ > 0) return true;
  bool keeps = has_turn() && claim_ && !claim_->is_released();
  // While a commit is queued, the stored length trails our own.
  const bool is_queued = !hierarchy_.chunks().has_run(queued_commit_);
  if (keeps && form_ == Form::ragged) {
    keeps = !std::exchange(is_claim_new_, false) || is_stored_as_known();
  } else if (keeps) {
    // Other libraries know of no claim.
    hierarchy_.store().for_each(is_queued ? 0 : 2, [&](size_t i) {
      if (i == 0) return hierarchy_.store().with_error_context(path_, [&] { claim_->check(); });
      keeps = is_stored_as_known();
    });
  }
  if (!keeps) give_up_turn();
  return keeps;
}

void Appender::take_turn() {
  claim(hierarchy_, path_);
  turn_taken_in_ = fork_generation();
  queued_commit_ = 0;
  is_claim_new_ = false;
  writes_alone_ = true;
}

}  // namespace zarr::core
