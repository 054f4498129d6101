#include "store/zip/zip.h"

#include "base/first_failure.h"
#include "base/key.h"
#include "store/local/folder.h"
#include "store/zip/index.h"

namespace zarr::core {
namespace {

class ZipStore final : public Store {
 public:
  ZipStore(const std::string& name, Mode mode, const Settings& settings)
      : Store(name, unique_identity(), {.writable = mode != Mode::read, .is_private = mode != Mode::read}),
        path_(absolute_path(name)),
        durable_(settings.fsync) {
    auto file = File::open(path_);
    if (!file && (mode == Mode::read || mode == Mode::update))
      throw Error(Kind::not_found, "no such store: the archive does not exist");
    if (file) load(std::move(*file), mode == Mode::replace);
    if (mode == Mode::read) return;
    spool_ = std::make_shared<File>(PendingFile(path_, false).detach());
    if (!file) ++changes_;
  }

  std::string location(const std::string& folder) const override { return join_key(path_, folder); }

 private:
  void load(File file, bool replacing) {
    auto archive = std::make_unique<FileValue>(std::move(file));
    const FileInfo info = archive->info();
    std::shared_ptr<ZipReader> reader;
    try {
      if (info.bytes > 0 || !traits().writable)
        reader = std::make_shared<ZipReader>(std::move(archive));  // empty, as mktemp leaves it
    } catch (const Error& error) {
      if (!replacing || error.kind() != Kind::corrupt)
        throw;  // a job must be able to start again after a kill
    }
    ZipIndex index = reader ? ZipIndex(reader, ++loads_ << 48) : ZipIndex();
    const std::lock_guard lock(mutex_);
    std::swap(index_, index);
    loaded_ = info;
    if (!reader) ++changes_;
  }

  void do_refresh() override {
    if (traits().writable) return;
    const KeyLock one_refresh = lock("");
    auto file = File::open(path_);
    if (file && file->info() != loaded_) load(std::move(*file), false);
  }

  void do_erase_folder(const std::string& folder) override {
    if (!folder.empty()) return Store::do_erase_folder(folder);
    require_opener();
    const std::lock_guard lock(mutex_);
    index_ = {};
    ++changes_;
  }

  std::unique_ptr<Value> do_open(const std::string& key, FirstRead first) override {
    const std::lock_guard lock(mutex_);
    return index_.open(key, first);
  }

  void do_put(const std::string& key, Pieces pieces) override {
    require_opener();
    ZipPlace place{.reader = nullptr, .spool = spool_, .bytes = total_bytes(pieces)};
    place.position = spool_end_.fetch_add(place.bytes);
    spool_->write(place.position, pieces);
    const std::lock_guard lock(mutex_);
    place.version = ++changes_;
    index_.places[join_key(index_.top, key)] = place;
  }

  void do_erase(const std::string& key) override {
    require_opener();
    const std::lock_guard lock(mutex_);
    changes_ += index_.places.erase(join_key(index_.top, key));
  }

  std::vector<Entry> do_list(const std::string& folder, bool) override {
    const std::lock_guard lock(mutex_);
    return index_.list(folder);
  }

  // The index goes on pointing into the old archive and the spool, which stay open.
  void do_flush() override {
    if (opener_ != fork_generation()) return;  // what is pending is the parent's
    const KeyLock one_flush = lock("");
    std::unique_lock reading_index(mutex_);
    const uint64_t changes = changes_;
    if (changes == flushed_changes_) return;
    Items items(index_.places.begin(), index_.places.end());
    reading_index.unlock();
    try {
      PendingFile pending(path_, durable_);
      write_items(pending.file(), items);
      replace_archive(pending);
    } catch (const Error& error) {
      if (!error.is_unreadable()) throw;
      // An old entry that cannot be copied must not cost what was newly written.
      std::erase_if(items, [](const auto& item) { return item.second.reader != nullptr; });
      PendingFile rescued(path_, durable_);
      write_items(rescued.file(), items);
      throw Error(error.kind(), error.what(), "; the archive is unchanged, and the new entries are in ",
                  keep_aside(rescued));
    }
    flushed_changes_ = changes;
  }

  using Items = std::vector<std::pair<std::string, ZipPlace>>;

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

  std::string keep_aside(PendingFile& pending) const {
    const std::string other = concat(path_, '.', name_of(temporary_beside(path_)).substr(10), ".zip");
    pending.commit_as(other);
    return quote(other);
  }

  void replace_archive(PendingFile& pending) {
    const auto current = file_info(path_);
    if (current && (!loaded_ || current->inode != loaded_->inode || current->bytes != loaded_->bytes)) {
      throw Error(Kind::exists,
                  "another writer replaced the archive while it was open; this writer's version is in ",
                  keep_aside(pending));
    }
    if (current) pending.file().set_permissions(current->permissions);
    const FileInfo written = pending.file().info();
    FirstFailure failure;
    failure.attempt([&] { pending.commit(); });
    if (pending.is_committed()) loaded_ = written;  // also if its folder could not be synced
    failure.rethrow();
  }

  void require_opener() const {
    if (opener_ != fork_generation())
      throw Error(Kind::unsupported, "a zip archive can be written only by the process that opened it");
  }

  const std::string path_;
  const bool durable_;
  const uint64_t opener_ = fork_generation();

  std::shared_ptr<const File> spool_;  // has no name, so a killed writer leaves nothing
  std::atomic<uint64_t> spool_end_{0};

  Mutex mutex_;
  ZipIndex index_;
  uint64_t changes_ = 0;

  std::optional<FileInfo> loaded_;  // these three are guarded by lock("")
  uint64_t flushed_changes_ = 0;
  uint64_t loads_ = 0;
};

}  // namespace

std::shared_ptr<Store> open_zip(const std::string& path, Mode mode, const Settings& settings) {
  try {
    return std::make_shared<ZipStore>(path, mode, settings);
  } catch (Error& error) {
    if (mode == Mode::replace || mode == Mode::create_new) error.reclassify(Kind::wrong_kind, Kind::exists);
    throw;
  }
}

}  // namespace zarr::core
