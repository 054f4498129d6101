#include "store/local/turn.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "base/scope_exit.h"
#include "store/claim.h"
#include "store/claim_contest.h"
#include "store/local/folder.h"
#include "store/local/shared_file.h"
#include "store/local/system_call.h"

namespace zarr::core {
namespace {

std::string turn_folder(const std::string& path) {
  const std::string_view name = name_of(path);
  const bool fits = name.size() <= longest_prefixed_name;
  return concat(parent_of(path), '/', turn_prefix, fits ? std::string(name) : concat(hash_place(name)));
}

// A file is erased by a rename into this folder, which a newcomer removes with the draft.
std::string bin_of(const std::string& draft) { return draft + "-bin"; }

// Nodes may mount the folder at different places.
std::string path_from(std::string_view folder, const std::string& path) {
  if (parent_of(path) == folder) return std::string(name_of(path));
  return std::filesystem::path(absolute_path(path)).lexically_relative(absolute_path(std::string(folder)));
}

// A draft that went with the folder of a job's claim may not have been renamed.
bool is_known_renamed(const std::string& path, const ClaimHolder& holder) {
  if (!is_temporary_name(name_of(holder.draft))) return false;
  const std::string draft = concat(parent_of(path), '/', holder.draft);
  return !File::open(draft) && file_info(concat(parent_of(draft), '/'));
}

}  // namespace

Turn::Turn(const Request& request, const std::string& staging, int64_t setbacks)
    : request_(request),
      draft_(staging.empty() ? PendingFile(request.path, request.durable)
                             : PendingFile(request.path, request.durable, staging)),
      self_(this_process(false)) {
  self_.draft = path_from(parent_of(request.path), draft_.temporary_path());
  self_.setbacks = setbacks;
}

Turn::~Turn() {
  for (int tries = 0; place_ && tries < 2; ++tries) {
    try {
      place_->leave(must_renew_);
      return;
    } catch (const std::exception&) {
      continue;  // If it stays, the next writer displaces it.
    }
  }
}

bool Turn::is_wanted(const std::string& path) { return file_info(turn_folder(path)).has_value(); }

bool Turn::has_left_outgoing(const std::string& path) {
  const auto has_pending_rename = [&] {
    const std::vector<ClaimHolder> holders = find_turn_holders(turn_folder(path));
    return std::any_of(holders.begin(), holders.end(), [&](const ClaimHolder& holder) {
      return !holder.host.empty() && !is_known_renamed(path, holder);
    });
  };
  const auto outgoing = outgoing_name(path);
  // The next turn may begin between two looks.
  return outgoing && !has_pending_rename() && File::open(*outgoing) && !has_pending_rename();
}

void Turn::clear_leftovers(const Request& request) {
  run(request, [](Turn& turn) {
    if (!turn.apply([](Value*) { return Change(); })) return false;
    turn.drop_outgoing();
    return true;
  });
}

void Turn::run(const Request& request, FunctionRef<bool(Turn&)> change) {
  const Claim* const claim = request.claim;
  std::string staging = claim != nullptr ? claim->staging_folder() : "";
  int64_t setbacks = 0;
  for (int failures = 0;;) {
    std::unique_ptr<Turn> turn;
    try {
      turn.reset(new Turn(request, staging, setbacks));
      if (change(*turn)) return;
    } catch (const CrossesDevices&) {
      if (staging.empty()) throw;
      staging.clear();  // An array's folder may be a link. Then a check of the claim must do.
    } catch (const Replaced&) {
      if (++failures > 200) throw;
    } catch (const Error&) {
      if (claim != nullptr) claim->check();
      if (++failures > 200 || !turn || !turn->draft_.was_removed()) throw;
    }
    if (claim != nullptr) claim->check();
    if (turn && turn->place_ && !turn->holds()) ++setbacks;
  }
}

void Turn::take() {
  among_threads_.emplace(hash_place(request_.path), "//turn");
  place_ = claim_for_turn(turn_folder(request_.path), self_);
  Contest contest(self_);
  const auto is_in_the_way = [&](const ClaimHolder& other) {
    // The draft of a job that this one has displaced went with its claim.
    const auto is_fenced = [&] { return !file_info(concat(parent_of(request_.path), '/', other.draft)); };
    return !other.draft.empty() && !(request_.claim != nullptr && is_fenced()) &&
           contest.is_in_the_way(other);
  };
  const std::string here;
  while (!place_->enter({&here, 1}, is_in_the_way, [&](const ClaimHolder& other) { fence(other); }))
    contest.pause();
  if (must_restore_) {
    restore_outgoing();
  } else if (must_renew_) {
    drop_outgoing();
  }
  if (request_.claim != nullptr && self_.draft.find('/') == std::string::npos) request_.claim->check();
}

void Turn::fence(const ClaimHolder& other) {
  if (other.host.empty()) return;  // It has yet to begin, and will see that its turn is gone.
  must_renew_ = true;
  must_restore_ = must_restore_ || !is_known_renamed(request_.path, other);
  if (!is_temporary_name(name_of(other.draft))) return;
  const std::string draft = concat(parent_of(request_.path), '/', other.draft);
  remove_file(draft);
  remove_folder(bin_of(draft));
}

// A holder may have stopped between the two steps of its rename.
void Turn::restore_outgoing() const {
  const auto outgoing = outgoing_name(request_.path);
  if (!outgoing || !file_info(*outgoing)) return;
  if (by_name(link, outgoing->c_str(), request_.path.c_str()) != 0 && errno != EEXIST && errno != ENOENT)
    fail_system(errno, "restore the file");
  remove_file(*outgoing);
}

void Turn::drop_outgoing() {
  const auto outgoing = outgoing_name(request_.path);
  if (outgoing && file_info(*outgoing) && holds()) remove_file(*outgoing);
}

void Turn::replace() {
  const std::string& path = request_.path;
  auto outgoing = request_.file_system == FileSystem::nfs_like ? outgoing_name(path) : std::nullopt;
  draft_.finish_writing();
  if (outgoing && by_name(link, path.c_str(), outgoing->c_str()) != 0) {
    const bool is_left_over = errno == EEXIST && holds() && remove_file(*outgoing);
    if (!is_left_over || by_name(link, path.c_str(), outgoing->c_str()) != 0) outgoing.reset();
  }
  try {
    draft_.commit();
  } catch (const Error&) {
    if (outgoing && holds()) restore_outgoing();
    if (outgoing) remove_file(*outgoing);
    throw;
  }
  must_renew_ = false;
  for (int tries = 0; outgoing && tries < 2; ++tries) {
    if (by_name(unlink, outgoing->c_str()) == 0) break;  // If it stays, the next replacement removes it.
  }
}

bool Turn::create() {
  try {
    if (!draft_.commit_new()) return false;  // A whole value is put with no turn.
  } catch (const Error& error) {
    if (error.kind() != Kind::unsupported) throw;
    draft_.commit();
  }
  must_renew_ = false;
  return true;
}

void Turn::erase() {
  const std::string bin = bin_of(draft_.temporary_path());
  if (by_name(mkdir, bin.c_str(), 0777) != 0) fail_system(errno, "remove the file");
  const std::string doomed = join_key(bin, "erased");
  const ScopeExit tidy([&] {
    by_name(unlink, doomed.c_str());
    by_name(rmdir, bin.c_str());
  });
  // A newcomer that comes after this look finds the bin.
  if (!File::open(draft_.temporary_path())) throw Replaced();
  remove_outgoing(request_.path, request_.file_system);
  if (by_name(std::rename, request_.path.c_str(), doomed.c_str()) != 0) {
    if (errno == EXDEV) throw CrossesDevices();
    fail_system(errno == ENOENT ? ESTALE : errno, "remove the file");
  }
  must_renew_ = false;
  if (request_.durable) sync_parent(request_.path);
}

bool Turn::apply(Updater updater) {
  take();
  auto file = File::open(request_.path, true);
  if (!file) {
    // Readers would take it for the value as long as this turn lasts.
    if (request_.file_system == FileSystem::nfs_like) drop_outgoing();
    must_renew_ = false;
    const Change change = updater(nullptr);
    if (change.action != Change::Action::put) return holds();
    draft_.file().write(0, change.pieces);
    return create();
  }
  // A writer that trusts locks looks for a turn once it has the lock, so only one that has it now is missed.
  if (file->lock()) file->unlock();
  const FileInfo info = file->info();
  FileValue old(std::move(*file), info, !must_renew_);
  Change change = updater(&old);
  Bytes same;
  if (change.action == Change::Action::keep) {
    if (!must_renew_) return true;
    same = old.whole();
    change = {Change::Action::put, {&same, 1}};
  }
  if (change.replaces()) old.write_successor(change, draft_.file());
  if (const auto now = File::open(request_.path); !now || !now->info().has_content_of(info)) return false;
  if (change.action == Change::Action::edit) {
    // Whoever takes the turn or the claim later gives the name a new file, with or without these edits.
    if (request_.claim != nullptr) request_.claim->check();
    if (!holds()) return false;
    old.edit(change, request_.durable);
    std::move(old).release().close();  // Other nodes see the edits only now.
    return holds();
  }
  std::move(old).release();
  if (change.replaces()) {
    replace();
  } else {
    erase();
  }
  return true;
}

void Turn::update(const Request& request, Updater updater) {
  run(request, [&](Turn& turn) { return turn.apply(updater); });
}

}  // namespace zarr::core
