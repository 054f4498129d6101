#include "store/local/directory.h"

#include <cerrno>
#include <cstdio>

#include "base/key.h"
#include "base/platform.h"
#include "store/claim.h"
#include "store/local/enclosing_node.h"
#include "store/local/file.h"
#include "store/local/folder.h"
#include "store/local/folder_move.h"
#include "store/local/replaced_files.h"
#include "store/local/shared_file.h"
#include "store/local/system_call.h"
#include "store/local/turn.h"

namespace zarr::core {
namespace {

class DirectoryStore final : public Store {
 public:
  DirectoryStore(const std::string& name, const std::string& root, bool writable, const Settings& settings)
      : Store(name, root, {.writable = writable, .is_folder = true, .may_be_cached = true}),
        root_(root),
        named_root_(lexical_path(name)),
        settings_(settings),
        durable_(settings.fsync),
        sole_writer_(settings.sole_writer),
        has_unnamed_files_(writable && suits_unnamed_files(root.c_str())),
        closes_aside_(has_unnamed_files_ && settings.threads > 1),
        file_system_(file_system_of(root)),
        device_(file_info(root).value_or(FileInfo()).inode.first),
        local_device_(is_on_local_disk(root.c_str()) ? std::optional(device_) : std::nullopt) {}

  std::string location(const std::string& folder) const override {
    return with_error_context(folder, [&] { return absolute_path(path_of(folder)); });
  }

  // Elsewhere stat() may answer from a cache.
  bool still_has(const std::string& key, const std::string& version) const override {
    if (!local_device_) return false;
    const auto info = with_error_context(key, [&] { return file_info(path_of(key)); });
    return info && info->inode.first == local_device_ && version_of(*info) == version;
  }

  std::unique_ptr<Draft> draft_of(const std::string& key) override {
    if (!traits().writable || file_system_ == FileSystem::nfs_like) return nullptr;
    return std::make_unique<FileDraft>(*this, path_of(key));
  }

  // A hierarchy may hold a link to an array on another disk.
  std::optional<Enclosure> enclosure() const override {
    const std::string real = location("");
    auto found = enclosure_of(real);
    return found || real == named_root_ ? found : enclosure_of(named_root_);
  }

  std::vector<Enclosure> linked_enclosures(const std::string& folder) const override {
    const std::string ways[] = {join_key(named_root_, folder), location(folder)};
    std::vector<Enclosure> all;
    for (const std::string& way : ways) {
      if (auto found = ways[0] != ways[1] ? enclosure_of(way) : std::nullopt)
        all.push_back(std::move(*found));
    }
    return all;
  }

 private:
  // It makes no file, and no folder, before the first bytes come.
  class FileDraft final : public Draft {
   public:
    FileDraft(DirectoryStore& store, std::string path) : store_(store), path_(std::move(path)) {}

    void write(uint64_t offset, Pieces pieces) override { file().write(offset, pieces); }

    void commit() override {
      if (unnamed_.descriptor() >= 0) {
        if (name_file(unnamed_.descriptor(), path_.c_str()) != 0) fail_system(errno, "create the file");
        return;
      }
      File old = store_.closes_aside_ ? File::open_if_possible(path_) : File();
      if (!store_.may_close_aside(old)) old = File();
      pending().commit();
      store_.replaced_.close(std::move(old));
    }

   private:
    // A kill leaves nothing of a new key.
    const File& file() {
      if (!pending_ && unnamed_.descriptor() < 0 && store_.has_unnamed_files_ && !store_.durable_ &&
          !file_info(path_))
        unnamed_ = create_unnamed_file(path_);
      return unnamed_.descriptor() >= 0 ? unnamed_ : pending().file();
    }

    PendingFile& pending() { return pending_ ? *pending_ : pending_.emplace(path_, store_.durable_); }

    DirectoryStore& store_;
    const std::string path_;
    File unnamed_;
    std::optional<PendingFile> pending_;
  };

  // Writes a new file's content.
  using Fill = FunctionRef<void(const File&)>;

  std::optional<Enclosure> enclosure_of(const std::string& path) const {
    const auto place = with_error_context("", [&] { return find_enclosing_node(path); });
    if (!place) return std::nullopt;
    return Enclosure{std::make_shared<DirectoryStore>(place->node, place->node, traits().writable, settings_),
                     place->way_down};
  }

  std::string path_of(std::string_view key) const { return join_key(root_, key); }

  // A link may lead to another one.
  FileSystem file_system_at(const std::string& path, uint64_t device) const {
    return device == device_ ? file_system_ : file_system_of(std::string(parent_of(path)));
  }

  std::unique_ptr<Value> do_open(const std::string& key, FirstRead first) override {
    const auto open = [&] { return open_file(path_of(key)); };
    if (file_system_ == FileSystem::coherent && !first.exact) return until_not_replaced(open);
    return open_against_staleness(first, open);
  }

  std::unique_ptr<Value> open_file(const std::string& path) const {
    auto file = open_shared(path, file_system_);
    // Metadata files are also looked for below stray files.
    if (!file && !is_metadata_file_name(name_of(path))) {
      const FileSystem there = file_system_at(path, require_sound_parents(path));
      if (there != file_system_) file = open_shared(path, there);
    }
    return file ? std::make_unique<FileValue>(std::move(*file)) : nullptr;
  }

  void make_chunk_folder(const std::string& path, const Claim& claim) const {
    const std::string folder(parent_of(path));
    if (is_metadata_file_name(name_of(path)) || file_info(folder)) return;
    claim.check();
    make_folders(folder, durable_);
  }

  // Through the claim's folder, so that the rename fails once another writer has removed that.
  template <class Result>
  Result write_staged(const std::string& key, Fill fill, Result (PendingFile::*commit)(),
                      const Claim& claim) {
    const std::string path = path_of(key);
    make_chunk_folder(path, claim);
    for (int tries = 1;; ++tries) {
      std::optional<PendingFile> pending;
      try {
        fill(pending.emplace(path, durable_, claim.staging_folder()).file());
        return (*pending.*commit)();
      } catch (const Error&) {
        claim.check();
        if (tries == 4 || !pending || !pending->was_removed()) throw;
      }
    }
  }

  // Another process may take our temporary file for a leftover.
  template <class Result>
  Result write_file(const std::string& key, Fill fill, Result (PendingFile::*commit)(), const Claim* claim) {
    try {
      if (claim != nullptr) return write_staged(key, fill, commit, *claim);
    } catch (const CrossesDevices&) {
      // An array's folder may be a link. Then the check that has just passed must do.
    }
    for (int tries = 1;; ++tries) {
      PendingFile pending(path_of(key), durable_);
      try {
        fill(pending.file());
        return (pending.*commit)();
      } catch (const Error&) {
        if (tries == 4 || !pending.was_removed()) throw;
      }
    }
  }

  // Files that are still being closed take up room and descriptors. Only a sync can fail after the change.
  template <class Write>
  auto with_room(const Write& write) {
    try {
      return write();
    } catch (const Error& error) {
      if (!closes_aside_ || durable_ || error.kind() != Kind::io) throw;
    }
    replaced_.wait();
    return write();
  }

  void replace_file_with(const std::string& key, Fill fill, const Claim* claim) {
    with_room([&] { write_file(key, fill, &PendingFile::commit, claim); });
  }

  void replace_file(const std::string& key, Pieces pieces, const Claim* claim = nullptr) {
    replace_file_with(
        key, [&](const File& file) { file.write(0, pieces); }, claim);
  }

  Creation try_create(const std::string& key, Pieces pieces) {
    if (!has_unnamed_files_ || durable_) return Creation::unsupported;
    const Creation result = with_room([&] { return try_create_file(path_of(key), pieces); });
    if (result == Creation::unsupported) has_unnamed_files_ = false;
    return result;
  }

  // Not on NFS, where an open file that is replaced gets another name. A link may lead there.
  bool may_close_aside(const File& file) const {
    return closes_aside_ && file.descriptor() >= 0 && file.info().inode.first == local_device_;
  }

  // A file is replaced by a rename, upon which ext4 sends it to the disk at once, even without fsync.
  void do_put(const std::string& key, Pieces pieces) override {
    if (file_system_ == FileSystem::nfs_like) return put_in_turn(key, pieces, nullptr);
    File old = has_unnamed_files_ ? File::open_if_possible(path_of(key)) : File();
    if (old.descriptor() < 0 && try_create(key, pieces) == Creation::done) return;
    if (!may_close_aside(old)) old = File();
    replace_file(key, pieces);
    replaced_.close(std::move(old));
  }

  void do_put_under(const Claim& claim, const std::string& key, Pieces pieces) override {
    if (file_system_ == FileSystem::nfs_like) return put_in_turn(key, pieces, &claim);
    replace_file(key, pieces, &claim);
  }

  // Only within a turn does a file keep a name while NFS replaces it.
  void put_in_turn(const std::string& key, Pieces pieces, const Claim* claim) {
    const std::string path = path_of(key);
    if (!file_info(path) &&
        unless_refused([&] { return create_file(key, pieces, claim); }, Kind::unsupported) == true)
      return;
    Turn::run({path, file_system_, durable_, claim}, [&](Turn& turn) {
      turn.draft().file().write(0, pieces);
      turn.take();
      turn.replace();
      return true;
    });
  }

  bool do_create(const std::string& key, Pieces pieces) override {
    if (sole_writer_) return Store::do_create(key, pieces);
    if (file_system_ != FileSystem::nfs_like) {
      const auto is_new =
          unless_refused([&] { return create_file(key, pieces, nullptr); }, Kind::unsupported);
      if (is_new) return *is_new;
    }
    if (do_open(key, size_only)) return false;
    bool is_absent = false;
    const auto put_if_absent = [&](Value* old) {
      is_absent = old == nullptr;
      return is_absent ? Change{Change::Action::put, pieces} : Change();
    };
    Turn::update({path_of(key), file_system_, durable_}, put_if_absent);
    return is_absent;
  }

  bool create_file(const std::string& key, Pieces pieces, const Claim* claim) {
    const Creation result = claim == nullptr ? try_create(key, pieces) : Creation::unsupported;
    if (result == Creation::done || result == Creation::name_taken) return result == Creation::done;
    const auto fill = [&](const File& file) { file.write(0, pieces); };
    return with_room([&] { return write_file(key, fill, &PendingFile::commit_new, claim); });
  }

  void do_guarded_update(const std::string& key, Updater updater, Guard, const Claim* claim) override {
    if (sole_writer_ && file_system_ != FileSystem::nfs_like) {
      const KeyLock among_threads = lock(key);
      if (until_not_replaced([&] { return update_file(key, updater, false, claim); })) return;
    } else if (file_system_ == FileSystem::coherent) {
      if (until_not_replaced([&] { return update_file(key, updater, true, claim); })) return;
    }
    const std::string path = path_of(key);
    const auto folder = file_info(std::string(parent_of(path)));
    // A turn needs the folder, which is not worth making for nothing.
    if (!folder && updater(nullptr).action != Change::Action::put) return;
    if (!folder && claim != nullptr) make_chunk_folder(path, *claim);
    Turn::update({path, folder ? file_system_at(path, folder->inode.first) : file_system_, durable_, claim},
                 updater);
  }

  // The lock is on the stored file itself, so there are no lock files to leave behind. An absent key
  // has no file to lock; there the exclusive create decides who came first. Returns false, with no change, if
  // this takes a turn: there are no locks, or a writer is about that does not trust them.
  bool update_file(const std::string& key, Updater updater, bool is_guarded, const Claim* claim) {
    const std::string path = path_of(key);
    for (;;) {
      auto kept = claim != nullptr ? claim->kept_files().take(key) : std::nullopt;
      const uint64_t forks = kept ? kept->forks_before : forks_so_far();
      auto file = kept ? std::move(kept->file) : File::open(path, true);
      if (!file) {
        if (is_guarded && Turn::is_wanted(path)) return false;
        const Change change = updater(nullptr);
        if (change.action != Change::Action::put) return true;
        if (!is_guarded) return replace_file(key, change.pieces, claim), true;
        const auto is_new =
            unless_refused([&] { return create_file(key, change.pieces, claim); }, Kind::unsupported);
        if (is_new == false) continue;
        return is_new.has_value();
      }
      const auto inode = kept ? kept->inode : file->info().inode;
      const FileSystem there = file_system_at(path, inode.first);
      if (there == FileSystem::nfs_like) return false;
      if (is_guarded &&
          (there != FileSystem::coherent || !lock_file(*file, path) || (!kept && Turn::is_wanted(path))))
        return false;
      const bool is_local = inode.first == local_device_;
      const auto named = is_local ? file_info(path) : info_by_opening(path);
      if (!named || named->inode != inode) continue;  // replaced while we waited
      FileValue old(std::move(*file), *named, true);
      const Change change = updater(&old);
      if (change.replaces()) {
        replace_file_with(
            key, [&](const File& next) { old.write_successor(change, next); }, claim);
        if (closes_aside_ && is_local) close_aside(std::move(old));
      } else if (change.action == Change::Action::erase) {
        if (claim != nullptr) return do_erase_under(*claim, key, false), true;
        do_erase(key);
      } else if (change.action == Change::Action::edit) {
        // A newer writer removes the claim before it replaces the file. So if the claim was still there after
        // the file was opened, the edits go to a file that the newer one will not use.
        if (claim != nullptr && !kept) claim->check();
        old.edit(change, durable_);
        // Other nodes see the edits only once it is closed.
        if (claim == nullptr || !is_local) return std::move(old).release().close(), true;
        File edited = std::move(old).release();
        if (!kept) skip_access_times(edited.descriptor());
        claim->kept_files().keep(key, {std::move(edited), inode, forks});
      }
      return true;
    }
  }

  // False if locks cannot be trusted. The first is put to the test, since a sandbox may grant every one.
  bool lock_file(File& file, const std::string& path) {
    if (!file.lock()) return false;
    if (has_working_locks_) return true;
    const auto again = File::open(path);
    if (again && again->is_locked_by_another()) has_working_locks_ = true;
    return has_working_locks_;
  }

  // Opening, unlike stat, makes NFS check the name.
  static std::optional<FileInfo> info_by_opening(const std::string& path) {
    const auto file = File::open(path);
    return file ? std::optional(file->info()) : std::nullopt;
  }

  void close_aside(FileValue&& old) {
    try {
      const uint64_t bytes = old.size();
      replaced_.close(std::move(old).release(), bytes);
    } catch (const std::exception&) {
      return;  // It is closed here instead, and the update has succeeded.
    }
  }

  void do_erase_under(const Claim& claim, const std::string& key, bool is_folder) override {
    if (is_folder) require_inside(key);
    if (!is_folder) remove_outgoing(path_of(key), file_system_);
    const std::string doomed = temporary_beside(claim.staging_folder() + '/');
    const bool is_moved = by_name(std::rename, path_of(key).c_str(), doomed.c_str()) == 0;
    if (!is_moved && errno == ENOENT && !file_info(path_of(key))) return;
    if (!is_moved) claim.check();
    if (is_folder) {
      remove_folder(is_moved ? doomed : path_of(key));
    } else {
      remove_file(is_moved ? doomed : path_of(key));
    }
    if (durable_) sync_parent(path_of(key));
  }

  void do_erase(const std::string& key) override {
    remove_outgoing(path_of(key), file_system_);
    if (remove_file(path_of(key)) && durable_) sync_parent(path_of(key));
  }

  std::vector<Entry> do_list(const std::string& folder, bool with_sizes) override {
    return list_folder(path_of(folder), with_sizes);
  }

  std::vector<Entry> do_list_some(const std::string& folder, size_t most) override {
    return list_folder(path_of(folder), false, most);
  }

  void do_remove_leftovers(const std::string& folder) override {
    const std::vector<std::string> names = names_in(path_of(folder));
    // Only the next turn can safely end that of a killed writer, and it must find the draft still there.
    for (const std::string& name : names) {
      if (!is_name_of_turn(name)) continue;
      const std::string file =
          name.substr((name.starts_with(turn_prefix) ? turn_prefix : outgoing_prefix).size());
      if (is_valid_key(file))
        Turn::clear_leftovers({path_of(join_key(folder, file)), file_system_, durable_});
    }
    if (std::any_of(names.begin(), names.end(), is_temporary_name)) remove_temporaries(path_of(folder));
  }

  void do_erase_folder(const std::string& folder) override {
    if (folder.empty()) {
      for (const std::string& name : remove_temporaries(root_)) {
        if (is_name_of_turn(name)) remove_folder(path_of(name));
      }
      for (const Entry& entry : list("")) remove_folder(path_of(entry.name));
    } else {
      require_inside(folder);
      remove_folder(path_of(folder));
    }
    if (durable_) sync_parent(path_of(folder.empty() ? v3_metadata_file : folder));
  }

  void do_move_folder(const std::string& from, const std::string& to) override {
    require_inside(from);
    make_folders(path_of(parent_of(to)), durable_);
    move_whole_folder(path_of(from), path_of(to));
    if (!durable_) return;
    sync_parent(path_of(to));
    sync_parent(path_of(from));
  }

  void do_merge_folder(const std::string& from, const std::string& to) override {
    require_inside(from);
    for (const Entry& entry : list(from))
      move_file_by_file(path_of(join_key(from, entry.name)), path_of(join_key(to, entry.name)));
    if (durable_) sync_parent(path_of(join_key(to, v3_metadata_file)));
  }

  void require_inside(const std::string& folder) const {
    if (!is_within(absolute_path(path_of(parent_of(folder))), root_)) {
      throw Error(Kind::denied, "it lies behind a symbolic link that leaves the store, so it is not removed");
    }
  }

  std::string root_;        // absolute, since the host may change its working folder
  std::string named_root_;  // the same, but through the links that the caller named
  Settings settings_;
  bool durable_;
  bool sole_writer_;
  std::atomic<bool> has_unnamed_files_;
  std::atomic<bool> has_working_locks_{false};
  bool closes_aside_;
  FileSystem file_system_;
  uint64_t device_;
  std::optional<uint64_t> local_device_;
  ReplacedFiles replaced_;
};

}  // namespace

std::shared_ptr<Store> open_if_absent(const std::string& path, const Settings& settings) {
  const std::string root = absolute_path(path);
  return file_info(root) ? nullptr : std::make_shared<DirectoryStore>(path, root, true, settings);
}

std::shared_ptr<Store> open_directory(const std::string& path, Mode mode, const Settings& settings) {
  const std::string root = absolute_path(path);
  const auto info = file_info(root);
  const bool must_exist = mode == Mode::read || mode == Mode::update;
  if (info && !info->is_folder) {
    throw Error(must_exist ? Kind::wrong_kind : Kind::exists, "this is a file, not a Zarr store",
                is_metadata_file_name(name_of(root)) ? "; open the folder that holds it"
                                                     : "; a store is a folder or a .zip archive");
  }
  if (!info && must_exist) throw Error(Kind::not_found, "no such store: the folder does not exist");
  if (!info) make_folders(root, settings.fsync);
  return std::make_shared<DirectoryStore>(path, root, mode != Mode::read, settings);
}

}  // namespace zarr::core
