// For a store at NAME, the folder .NAME.zarr-pending holds these, where ID differs from run to run:
//
//   ID        the new store; after the commit, a link to NAME through which the open handles go on
//   ID.open   exists while ID may be committed. A later run removes it first, which fences this one off.
//   ID.old    the old store, for a moment
//
// Where folders cannot be renamed, ID.old is a clone, and NAME is emptied and filled again. It holds the
// marker of a replacement meanwhile, and counts as absent.
#include "store/pending.h"

#include <algorithm>
#include <map>

#include "base/threads/process_wide.h"
#include "store/local/directory.h"
#include "store/local/file.h"
#include "store/local/folder.h"
#include "store/local/folder_move.h"
#include "store/open.h"
#include "store/url.h"

namespace zarr::core {
namespace {

constexpr std::string_view open_suffix = ".open";
constexpr std::string_view old_suffix = ".old";

std::string pending_folder(const std::string& target) {
  return concat(parent_of(target), "/.", name_of(target), pending_suffix);
}

// The path of the new store that may still be committed.
std::optional<std::string> find_uncommitted(const std::string& folder, const std::vector<Entry>& entries) {
  for (const Entry& entry : entries) {
    if (!entry.name.ends_with(open_suffix)) continue;
    const std::string path = join_key(folder, entry.name.substr(0, entry.name.size() - open_suffix.size()));
    if (std::any_of(entries.begin(), entries.end(),
                    [&](const Entry& other) { return other.is_folder && other.name == name_of(path); }))
      return path;
  }
  return std::nullopt;
}

bool is_in_place(const std::string& target) {
  const auto info = file_info(target);
  return info && (!info->is_folder || !file_info(join_key(target, replacing_marker)));
}

// A failure leaves `source` whole.
void refill(const std::string& target, const std::string& source) {
  const std::string marker = join_key(target, replacing_marker);
  PendingFile(marker, true).commit();
  for (const std::string& name : names_in(target)) {
    if (name != replacing_marker) remove_folder(join_key(target, name));
  }
  clone_folder(source, target);
  remove_file(marker);
  sync_parent(marker);
}

void move_back(const std::string& old, const std::string& target) {
  if (!file_info(target) && try_rename_folder(old, target)) return;
  refill(target, old);
  remove_folder(old);
}

std::optional<std::string> find_displaced(const std::string& target) {
  const std::string folder = pending_folder(target);
  if (is_in_place(target)) return std::nullopt;
  std::optional<std::string> fresh;
  try {
    fresh = find_uncommitted(folder, list_folder(folder, false));
  } catch (const Error&) {
    return std::nullopt;  // The name may be too long, which must not fail an ordinary store.
  }
  return fresh && file_info(concat(*fresh, old_suffix)) ? std::optional(concat(*fresh, old_suffix))
                                                        : std::nullopt;
}

class PendingFolder {
 public:
  PendingFolder(const std::string& name, Mode mode)
      : mode_(mode),
        target_(absolute_path(name)),
        folder_(pending_folder(target_)),
        path_(join_key(folder_, name_of(temporary_beside(target_)).substr(10))) {}
  PendingFolder(const PendingFolder&) = delete;
  PendingFolder& operator=(const PendingFolder&) = delete;

  ~PendingFolder() {
    if (opener_ != fork_generation()) return;
    try {
      const std::string old = concat(path_, old_suffix);
      if (!is_committed_ && file_info(old) && !is_in_place(target_)) move_back(old, target_);
      remove_file(concat(path_, open_suffix));
      remove_folder(path_);
      remove_if_empty(folder_);
    } catch (const std::exception&) {
      return;  // the next run removes it
    }
  }

  const std::string& target() const { return target_; }
  const std::string& path() const { return path_; }
  bool awaits_commit() const { return !is_committed_ && opener_ == fork_generation(); }

  void create() const {
    // Listed first, so that an old store which a running commit moves here later is not removed.
    std::vector<Entry> leftovers = list_folder(folder_, false);
    recover_old_store(target_, mode_);
    require_replaceable();
    std::partition(leftovers.begin(), leftovers.end(),
                   [](const Entry& entry) { return entry.name.ends_with(open_suffix); });
    for (const Entry& entry : leftovers) remove_folder(join_key(folder_, entry.name));
    remove_temporaries(folder_);
    make_folders(path_, false);
    if (const auto old = file_info(target_)) set_folder_permissions(path_, old->permissions | 0700);
    PendingFile(concat(path_, open_suffix), false).commit();
  }

  void commit() {
    const std::lock_guard lock(mutex_.get());
    if (!awaits_commit()) return;
    const auto entries = list_folder(path_, false);
    // Or a crash of the node could leave the new store with holes, and the old one deleted.
    sync_tree(path_);
    if (!file_info(concat(path_, open_suffix)))
      throw Error(Kind::exists, "another run has begun to replace the store, so this one cannot commit");
    if (std::none_of(entries.begin(), entries.end(), marks_zarr))
      throw Error(Kind::invalid_argument, "nothing was written, so there is nothing to commit");
    require_replaceable();
    const std::string old = concat(path_, old_suffix);
    const bool has_old = file_info(target_).has_value();
    const bool is_vacant = !has_old || try_rename_folder(target_, old);
    if (!is_vacant) {
      remove_folder(old);  // of a commit that failed
      clone_folder(target_, old);
    }
    bool is_renamed = false;
    try {
      is_renamed = is_vacant && try_rename_folder(path_, target_);
      if (!is_renamed) refill(target_, path_);
    } catch (...) {
      if (has_old && !is_in_place(target_)) move_back(old, target_);
      throw;
    }
    is_committed_ = true;
    Stamp::record_wide_change();
    if (!is_renamed) remove_folder(path_);
    // Where there are no links, a file makes later writes fail that would otherwise be lost.
    if (!try_link_folder(target_, path_)) PendingFile(path_, false).commit();
    remove_file(concat(path_, open_suffix));
    sync_parent(target_);
    try {
      remove_folder(old);
    } catch (const Error&) {
      return;  // the next run removes it
    }
  }

 private:
  void require_replaceable() const {
    if (file_info(target_)) check_mode(*open_directory(target_, Mode::create_if_absent, {}), mode_);
  }

  const Mode mode_;
  const std::string target_;
  const std::string folder_;
  const std::string path_;
  const uint64_t opener_ = fork_generation();
  PerProcess<std::mutex> mutex_;
  std::atomic<bool> is_committed_{false};
};

constinit ProcessWide<std::map<const Store*, PendingFolder*>> pending_folders;

// Owns a store with its folder, so that the store needs no wrapper.
struct PendingStore {
  ~PendingStore() {
    if (store) pending_folders.use([&](auto& all) { all.erase(store.get()); });
  }

  PendingFolder folder;
  std::shared_ptr<Store> store = nullptr;
};

PendingFolder* pending_folder_of(const Store& store) {
  return pending_folders.use([&](const auto& all) {
    const auto found = all.find(&store);
    return found != all.end() ? found->second : nullptr;
  });
}

std::shared_ptr<Store> open_pending(const std::string& url, Mode mode, const Settings& settings) {
  const auto path = local_path(url);
  if (!path || path->empty() || is_zip(*path))
    throw Error(Kind::unsupported,
                "the option all_or_nothing needs a folder; write one, and copy it after its commit");
  // This is how the other ranks of an MPI job open what their first rank has just opened.
  if (mode == Mode::update && settings.remote.assume_exists) {
    const std::string folder = pending_folder(absolute_path(*path));
    if (const auto fresh = find_uncommitted(folder, list_folder(folder, false)))
      return open_directory(*fresh, mode, settings);
  }
  if (mode != Mode::replace && mode != Mode::create_new)
    throw Error(Kind::invalid_argument,
                R"(the option all_or_nothing writes a whole store, so it needs mode "w" or "w-")");
  const std::shared_ptr<PendingStore> pending(new PendingStore{{*path, mode}});
  pending->folder.create();
  pending->store = open_directory(pending->folder.path(), Mode::update, settings);
  pending_folders.use([&](auto& all) { all[pending->store.get()] = &pending->folder; });
  return {pending, pending->store.get()};
}

}  // namespace

std::shared_ptr<Store> open_committable_store(const std::string& url, Mode mode, const Settings& settings,
                                              BeforeEmptying before) {
  if (!settings.all_or_nothing || mode == Mode::read) return open_store(url, mode, settings, before);
  try {
    return open_pending(url, mode, settings);
  } catch (Error& error) {
    error.locate(without_secrets(url), "");
    throw;
  }
}

void refuse_all_or_nothing(Mode mode, const Settings& settings) {
  if (settings.all_or_nothing && mode != Mode::read)
    throw Error(Kind::unsupported,
                "the option all_or_nothing is only for a folder that zarr_store_open opens");
}

bool awaits_commit(const Store& store) {
  const PendingFolder* folder = pending_folder_of(store);
  return folder != nullptr && folder->awaits_commit();
}

std::shared_ptr<Store> open_destination(const Store& store, const Settings& settings) {
  const std::string& target = pending_folder_of(store)->target();
  const auto absent = open_if_absent(target, settings);
  return absent ? absent : open_directory(target, Mode::update, settings);
}

void move_into_place(Store& store) {
  if (PendingFolder* folder = pending_folder_of(store))
    store.with_error_context("", [&] { folder->commit(); });
}

std::string recover_old_store(const std::string& path, Mode mode) {
  const std::string target = absolute_path(path);
  const auto old = find_displaced(target);
  if (old && mode != Mode::read) move_back(*old, target);
  return old && mode == Mode::read ? *old : path;
}

}  // namespace zarr::core
