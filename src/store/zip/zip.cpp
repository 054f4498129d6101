#include "store/zip/zip.h"

#include "base/first_failure.h"
#include "base/key.h"
#include "base/threads/at_exit.h"
#include "store/local/folder.h"
#include "store/local/shared_file.h"
#include "store/local/system_call.h"
#include "store/local/turn.h"
#include "store/zip/index.h"

namespace zarr::core {
namespace {

// Notes when another node has replaced the archive, which then cannot be read any more.
class ArchiveFile final : public Source {
 public:
  ArchiveFile(File file, std::shared_ptr<std::atomic<bool>> is_stale)
      : file_(std::move(file)), is_stale_(std::move(is_stale)) {}

  uint64_t size() const override { return file_.size(); }

 private:
  void read_sorted(std::span<const Request> requests) override {
    try {
      for (const Request& request : requests) file_.read(request.offset, request.into);
    } catch (const Replaced&) {
      *is_stale_ = true;
      throw;
    }
  }

  FileValue file_;
  const std::shared_ptr<std::atomic<bool>> is_stale_;
};

class ZipStore final : public Store {
 public:
  ZipStore(const std::string& name, Mode mode, const Settings& settings)
      : Store(name, unique_identity(),
              {.writable = mode != Mode::read, .is_private = mode != Mode::read, .may_be_cached = true}),
        path_(absolute_path(name)),
        file_system_(file_system_of(path_)),
        durable_(settings.fsync) {
    until_not_replaced([&] { load(mode == Mode::replace || mode == Mode::create_new); });
    if (!loaded_ && (mode == Mode::read || mode == Mode::update))
      throw Error(Kind::not_found, "no such store: the archive does not exist");
    if (mode == Mode::read) return;
    spool_ = std::make_shared<File>(PendingFile(path_, false).detach());
    if (!loaded_) ++changes_;
    would_drop_old_store_ = mode == Mode::replace && !index_.places.empty();
    foreign_entry_ = index_.foreign_entry;
  }

  std::string location(const std::string& folder) const override { return join_key(path_, folder); }

  // An exit may follow an error, and then the old store is worth more than the beginning of a new one.
  void finish_at_exit() {
    if (opener_ != fork_generation()) return;
    if (!would_drop_old_store_) return flush();
    const KeyLock one_flush = lock("");
    Items items;
    if (const std::lock_guard lock(mutex_); changes_ > 0)
      items.assign(index_.places.begin(), index_.places.end());
    if (items.empty()) return;
    PendingFile aside(path_, durable_);
    write_items(aside.file(), items);
    if (kept_at_exit_.empty()) kept_at_exit_ = name_aside();
    aside.commit_as(kept_at_exit_);
  }

 private:
  using Items = std::vector<std::pair<std::string, ZipPlace>>;

  std::shared_ptr<ZipReader> reader_of(File file) const {
    return std::make_shared<ZipReader>(std::make_unique<ArchiveFile>(std::move(file), is_stale_));
  }

  // Does nothing if the archive is absent, or is the one that was loaded.
  void load(bool replacing) {
    const bool was_stale = is_stale_->exchange(false);
    auto file = open_shared(path_, file_system_);
    if (!file && was_stale && loaded_) throw Error(Kind::not_found, "the archive no longer exists");
    if (!file) return;
    const FileInfo info = file->info();
    if (info == loaded_ && !was_stale) return;
    const bool is_blank = info.is_regular && info.bytes == 0 && traits().writable;  // as mktemp leaves it
    ZipIndex index;
    try {
      if (!is_blank) index = ZipIndex(reader_of(std::move(*file)), ++loads_ << 48);
    } catch (const Error& error) {
      if (!replacing || !error.is_unreadable()) throw;
      throw Error(Kind::exists,
                  "nothing shows that this file is a Zarr store, so it is not replaced; remove it "
                  "yourself if it is one: ",
                  error.what());
    }
    // The rule of the mode cannot judge what no key stands for.
    if (replacing && !index.foreign_entry.empty()) {
      throw Error(Kind::exists, "it holds ", quote(index.foreign_entry),
                  ", which is no part of a Zarr store, so it is not replaced");
    }
    const std::lock_guard lock(mutex_);
    std::swap(index_, index);
    loaded_ = info;
    if (is_blank) ++changes_;
  }

  void do_refresh() override {
    if (traits().writable) return;
    const KeyLock one_refresh = lock("");
    until_not_replaced([&] { load(false); });
  }

  void do_erase_folder(const std::string& folder) override {
    if (!folder.empty()) return Store::do_erase_folder(folder);
    begin_change();
    const std::lock_guard lock(mutex_);
    index_ = {};
    ++changes_;
  }

  std::unique_ptr<Value> do_open(const std::string& key, FirstRead first) override {
    const auto open = [&] {
      if (*is_stale_) do_refresh();
      const std::lock_guard lock(mutex_);
      return index_.open(key, first);
    };
    if (file_system_ == FileSystem::coherent) return open();
    return open_against_staleness(first, open);
  }

  void do_put(const std::string& key, Pieces pieces) override {
    begin_change();
    ZipPlace place{.reader = nullptr, .spool = spool_, .bytes = total_bytes(pieces)};
    place.position = spool_end_.fetch_add(place.bytes);
    spool_->write(place.position, pieces);
    const std::lock_guard lock(mutex_);
    place.version = ++changes_;
    index_.places[join_key(index_.top, key)] = place;
  }

  void do_erase(const std::string& key) override {
    begin_change();
    const std::lock_guard lock(mutex_);
    changes_ += index_.places.erase(join_key(index_.top, key));
  }

  std::vector<Entry> do_list(const std::string& folder, bool) override {
    const std::lock_guard lock(mutex_);
    return index_.list(folder);
  }

  std::vector<Entry> do_list_some(const std::string& folder, size_t most) override {
    const std::lock_guard lock(mutex_);
    return index_.list(folder, most);
  }

  void do_flush() override {
    if (opener_ != fork_generation()) return;  // what is pending is the parent's
    const KeyLock one_flush = lock("");
    uint64_t changes = 0;
    const auto list_items = [&] {
      const std::lock_guard lock(mutex_);
      changes = changes_;
      return Items(index_.places.begin(), index_.places.end());
    };
    if (const std::lock_guard lock(mutex_); changes_ == flushed_changes_) return;
    Turn::run({path_, file_system_, durable_}, [&](Turn& turn) {
      write_or_rescue(turn.draft(), list_items());
      replace_archive(turn);
      return true;
    });
    flushed_changes_ = changes;
    would_drop_old_store_ = false;
    // A later exit handler has closed the store after all.
    if (!kept_at_exit_.empty()) remove_file(std::exchange(kept_at_exit_, ""));
  }

  void write_or_rescue(PendingFile& draft, Items items) {
    *is_stale_ = false;
    try {
      write_items(draft.file(), items);
    } catch (const Error& error) {
      if (!error.is_unreadable() && !*is_stale_) throw;
      // An old entry that cannot be copied must not cost what was newly written.
      std::erase_if(items, [](const auto& item) { return item.second.reader != nullptr; });
      PendingFile rescued(path_, durable_);
      write_items(rescued.file(), items);
      if (*is_stale_) {
        throw Error(
            Kind::exists,
            "another writer replaced the archive while it was open; this writer's new entries are in ",
            keep_aside(rescued));
      }
      throw Error(error.kind(), error.what(), "; the archive is unchanged, and the new entries are in ",
                  keep_aside(rescued));
    }
    if (loaded_) draft.file().set_permissions(file_info(path_).value_or(*loaded_).permissions);
    draft.finish_writing();
    // On a local disk the index goes on pointing into the old archive, which stays open.
    if (file_system_ != FileSystem::coherent) read_old_entries_from(draft, items);
  }

  // Elsewhere the old archive must be closed before it is replaced.
  void read_old_entries_from(const PendingFile& draft, const Items& items) {
    std::shared_ptr<ZipReader> reader;
    for (size_t i = 0; i < items.size(); ++i) {
      const auto& [key, written] = items[i];
      if (!written.reader) continue;
      if (!reader) reader = reader_of(open_draft(draft));
      const std::lock_guard lock(mutex_);
      const auto found = index_.places.find(key);
      if (found == index_.places.end() || !found->second.reader) continue;
      found->second.reader = reader;
      found->second.position = i;
      found->second.compressed = false;
    }
  }

  static File open_draft(const PendingFile& draft) {
    auto file = File::open(draft.temporary_path());
    if (!file) throw Replaced();
    return std::move(*file);
  }

  static void write_items(const File& file, const Items& items) {
    std::vector<ZipEntry> entries;
    entries.reserve(items.size());
    for (const auto& [key, place] : items) entries.push_back({key, place.bytes, false});
    size_t last = 0;
    try {
      write_zip(file, entries, [&](size_t i) { return items[last = i].second.open(0); });
    } catch (Error& error) {
      if (error.is_unreadable()) error.add_context(escape_controls(items[last].first));
      throw;
    }
  }

  std::string name_aside() const {
    return concat(path_, '.', name_of(temporary_beside(path_)).substr(10), ".zip");
  }

  std::string keep_aside(PendingFile& pending) const {
    const std::string other = name_aside();
    pending.commit_as(other);
    return quote(other);
  }

  void replace_archive(Turn& turn) {
    PendingFile& draft = turn.draft();
    File fresh = open_draft(draft);
    const FileInfo written = fresh.info();
    if (file_system_ != FileSystem::coherent) fresh = File();
    turn.take();
    turn.needs_no_new_file();
    std::optional<FileInfo> current;
    if (const auto file = File::open(path_)) current = file->info();
    bool is_placed = false;
    FirstFailure failure;
    failure.attempt([&] {
      if (!current) {
        is_placed = turn.create();
      } else if (loaded_ && current->has_content_of(*loaded_)) {
        turn.replace();
        is_placed = true;
      }
    });
    if (is_placed || draft.is_committed()) {  // also if its folder could not be synced
      loaded_ = written;
      flushed_file_ = std::move(fresh);
    }
    failure.rethrow();
    if (is_placed) return;
    throw Error(Kind::exists,
                "another writer replaced the archive while it was open; this writer's version is in ",
                keep_aside(draft));
  }

  void begin_change() const {
    if (opener_ != fork_generation())
      throw Error(Kind::unsupported, "a zip archive can be written only by the process that opened it");
    if (!foreign_entry_.empty()) {
      throw Error(Kind::exists, "the archive holds ", quote(foreign_entry_),
                  ", which is no part of a Zarr store and would be lost, so it is not changed; take that "
                  "out, or name another archive");
    }
    AtExit<ZipStore>::arm();
  }

  const std::string path_;
  const FileSystem file_system_;
  const bool durable_;
  const uint64_t opener_ = fork_generation();
  std::string foreign_entry_;
  std::atomic<bool> would_drop_old_store_{false};  // from mode "w" until the first flush

  std::shared_ptr<const File> spool_;  // has no name, so a killed writer leaves nothing
  std::atomic<uint64_t> spool_end_{0};

  const std::shared_ptr<std::atomic<bool>> is_stale_ = std::make_shared<std::atomic<bool>>(false);

  Mutex mutex_;
  ZipIndex index_;
  uint64_t changes_ = 0;

  std::optional<FileInfo> loaded_;  // these five are guarded by lock("")
  File flushed_file_;               // While it is open, no other file gets the number of its inode.
  uint64_t flushed_changes_ = 0;
  uint64_t loads_ = 0;
  std::string kept_at_exit_;
};

}  // namespace

std::shared_ptr<Store> open_zip(const std::string& path, Mode mode, const Settings& settings) {
  try {
    auto store = std::make_shared<ZipStore>(path, mode, settings);
    if (mode != Mode::read) AtExit<ZipStore>::add(store);
    return store;
  } catch (Error& error) {
    if (mode == Mode::replace || mode == Mode::create_new) error.reclassify(Kind::wrong_kind, Kind::exists);
    throw;
  }
}

}  // namespace zarr::core
