#include "store/zip.h"

#include <algorithm>
#include <map>

#include "base/first_failure.h"
#include "base/key.h"
#include "store/flat_listing.h"
#include "store/folder.h"
#include "store/remote_archive.h"
#include "store/zip_archive.h"

namespace zarr::core {
namespace {

// Where a key's bytes lie: in an entry of an archive, or else in the spool.
struct Place {
  std::shared_ptr<ZipReader> reader;
  std::shared_ptr<const File> spool;
  uint64_t position = 0;  // the entry's number, or the offset in the spool
  uint64_t bytes = 0;
  bool compressed = false;
  uint64_t version = 0;

  ReadOnward open(uint64_t offset) const {
    if (reader) return reader->open(position, offset);
    return [file = spool, at = position + offset](MutableBytes into) mutable {
      file->read(std::exchange(at, at + into.size()), into);
    };
  }
};

using Index = std::map<std::string, Place>;

class ZipValue final : public Value {
 public:
  // An entry that is wanted whole is read in one piece, so that its CRC is checked.
  ZipValue(Place place, bool wanted_whole)
      : place_(std::move(place)), has_parts_(!place_.compressed && !(wanted_whole && place_.reader)) {}

  uint64_t size() const override { return place_.bytes; }
  bool has_parts() const override { return has_parts_; }
  std::string version() const override { return concat(place_.version); }
  // libzip opens the entry anew for each request.
  size_t request_cost() const override {
    return std::max<size_t>(32 << 10, place_.reader ? place_.reader->request_cost() : 0);
  }

 private:
  void read_sorted(std::span<const Request> requests) override {
    if (!has_parts_ && requests[0].into.size() < size()) {
      for (const Request& request : requests) serve_overlap(request, 0, whole());
      return;
    }
    read_merged(requests, request_cost(),
                [&](uint64_t offset, MutableBytes into) { place_.open(offset)(into); });
  }

  Place place_;
  bool has_parts_;
};

// Empty for folders, litter, and names that would leave the store.
std::string key_of_entry(std::string name) {
  if (name.find('/') == std::string::npos)
    std::replace(name.begin(), name.end(), '\\', '/');  // as Windows tools write
  while (name.starts_with("./") || name.starts_with('/')) name.erase(0, name.find('/') + 1);
  const bool is_litter = name.starts_with("__MACOSX/") || name_of(name) == ".DS_Store";
  return is_valid_key(name) && !is_litter ? name : "";
}

Index read_index(const std::shared_ptr<ZipReader>& reader, uint64_t version) {
  Index index;
  uint64_t number = 0;
  // Of duplicate names the last counts, as in Python.
  for (const ZipEntry& entry : reader->entries()) {
    if (const std::string key = key_of_entry(entry.name); !key.empty())
      index[key] = {reader, nullptr, number, entry.bytes, entry.compressed, version};
    ++number;
  }
  return index;
}

// The folder that a store was zipped with, if it is all that the archive holds.
std::string find_top_folder(const Index& index) {
  for (std::string folder;;) {
    auto entries = list_flat(index, folder, [](const Place&) { return 0; });
    std::erase_if(entries, [](const Entry& entry) { return is_litter_name(entry.name); });
    if (std::any_of(entries.begin(), entries.end(),
                    [](const Entry& entry) { return is_document_name(entry.name); }))
      return folder;
    if (entries.size() != 1 || !entries[0].is_folder) return "";
    folder = join_key(folder, entries[0].name);
  }
}

std::unique_ptr<Value> open_entry(const Index& index, const std::string& name, FirstRead first) {
  const auto found = index.find(name);
  return found == index.end()
             ? nullptr
             : std::make_unique<ZipValue>(found->second, first.part == FirstRead::Part::whole);
}

std::vector<Entry> list_entries(const Index& index, const std::string& folder) {
  return list_flat(index, folder, [](const Place& place) { return place.bytes; });
}

class ZipStore final : public Store {
 public:
  ZipStore(const std::string& name, Mode mode, const Settings& settings)
      : Store(name, unique_identity(), {.writable = mode != Mode::read}),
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
    Index index = reader ? read_index(reader, ++loads_ << 48) : Index();
    const std::lock_guard lock(mutex_);
    top_ = find_top_folder(index);
    index_.swap(index);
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
    index_.clear();
    top_.clear();
    ++changes_;
  }

  std::unique_ptr<Value> do_open(const std::string& key, FirstRead first) override {
    const std::lock_guard lock(mutex_);
    return open_entry(index_, join_key(top_, key), first);
  }

  void do_put(const std::string& key, Pieces pieces) override {
    require_opener();
    Place place{.reader = nullptr, .spool = spool_, .bytes = total_bytes(pieces)};
    place.position = spool_end_.fetch_add(place.bytes);
    spool_->write(place.position, pieces);
    const std::lock_guard lock(mutex_);
    place.version = ++changes_;
    index_[join_key(top_, key)] = place;
  }

  void do_erase(const std::string& key) override {
    require_opener();
    const std::lock_guard lock(mutex_);
    changes_ += index_.erase(join_key(top_, key));
  }

  std::vector<Entry> do_list(const std::string& folder, bool) override {
    const std::lock_guard lock(mutex_);
    return list_entries(index_, join_key(top_, folder));
  }

  // The index goes on pointing into the old archive and the spool, which stay open.
  void do_flush() override {
    if (opener_ != fork_generation()) return;  // what is pending is the parent's
    const KeyLock one_flush = lock("");
    std::unique_lock reading_index(mutex_);
    const uint64_t changes = changes_;
    if (changes == flushed_changes_) return;
    Items items(index_.begin(), index_.end());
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

  using Items = std::vector<std::pair<std::string, Place>>;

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
  Index index_;
  std::string top_;
  uint64_t changes_ = 0;

  std::optional<FileInfo> loaded_;  // these three are guarded by lock("")
  uint64_t flushed_changes_ = 0;
  uint64_t loads_ = 0;
};

// One version of a remote archive.
struct RemoteContents {
  RemoteContents(std::unique_ptr<Value> object, uint64_t number) {
    if (!object) throw Error(Kind::not_found, "no such store: the archive does not exist");
    version = object->version();
    auto archive = std::make_unique<RemoteArchive>(std::move(object));
    RemoteArchive& kept = *archive;
    const auto reader = std::make_shared<ZipReader>(std::move(archive));
    kept.directory_was_read();
    index = read_index(reader, number);
    top = find_top_folder(index);
  }

  std::string version;
  Index index;
  std::string top;
};

class RemoteZipStore final : public Store {
 public:
  RemoteZipStore(const std::string& name, size_t requests_in_flight, OpenArchive open_archive,
                 RemoteContents contents)
      : Store(name, unique_identity(), {.writable = false, .requests_in_flight = requests_in_flight}),
        open_archive_(std::move(open_archive)),
        contents_(std::move(contents)) {}

 private:
  std::unique_ptr<Value> do_open(const std::string& key, FirstRead first) override {
    const std::lock_guard lock(mutex_);
    return open_entry(contents_.index, join_key(contents_.top, key), first);
  }

  std::vector<Entry> do_list(const std::string& folder, bool) override {
    const std::lock_guard lock(mutex_);
    return list_entries(contents_.index, join_key(contents_.top, folder));
  }

  void do_put(const std::string& key, Pieces) override { require_writable(key); }
  void do_erase(const std::string& key) override { require_writable(key); }

  void do_refresh() override {
    const KeyLock one_refresh = lock("");
    auto object = open_archive_();
    if (object && !contents_.version.empty() && object->version() == contents_.version) return;
    RemoteContents fresh(std::move(object), ++loads_);
    const std::lock_guard lock(mutex_);
    std::swap(contents_, fresh);
  }

  const OpenArchive open_archive_;
  Mutex mutex_;
  RemoteContents contents_;
  uint64_t loads_ = 0;
};

}  // namespace

std::shared_ptr<Store> open_remote_zip(const std::string& name, size_t requests_in_flight,
                                       const OpenArchive& open_archive) {
  RemoteContents contents(open_archive(), 0);
  // Each request in flight has a libzip handle, and each handle its own copy of the directory.
  const size_t affordable = std::max<size_t>(4, 500000 / (contents.index.size() + 1));
  return std::make_shared<RemoteZipStore>(name, std::min(requests_in_flight, affordable), open_archive,
                                          std::move(contents));
}

std::shared_ptr<Store> open_zip(const std::string& path, Mode mode, const Settings& settings) {
  try {
    return std::make_shared<ZipStore>(path, mode, settings);
  } catch (Error& error) {
    if (mode == Mode::replace || mode == Mode::create_new) error.reclassify(Kind::wrong_kind, Kind::exists);
    throw;
  }
}

}  // namespace zarr::core
