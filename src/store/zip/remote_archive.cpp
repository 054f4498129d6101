// A zip archive that is read through ranges.
#include "store/zip/remote_archive.h"

#include <algorithm>

#include "store/zip/index.h"
#include "store/zip/zip.h"

namespace zarr::core {
namespace {

// One version of a remote archive.
struct RemoteContents {
  RemoteContents(std::unique_ptr<Value> object, uint64_t number) {
    if (!object) throw Error(Kind::not_found, "no such store: the archive does not exist");
    version = object->version();
    auto archive = std::make_unique<RemoteArchive>(std::move(object));
    RemoteArchive& kept = *archive;
    const auto reader = std::make_shared<ZipReader>(std::move(archive));
    kept.directory_was_read();
    index = ZipIndex(reader, number);
  }

  std::string version;
  ZipIndex index;
};

class RemoteZipStore final : public Store {
 public:
  RemoteZipStore(const std::string& name, size_t requests_in_flight, OpenArchive open_archive,
                 RemoteContents contents)
      : Store(name, unique_identity(),
              {.writable = false, .may_be_cached = true, .requests_in_flight = requests_in_flight}),
        open_archive_(std::move(open_archive)),
        contents_(std::move(contents)) {}

 private:
  std::unique_ptr<Value> do_open(const std::string& key, FirstRead first) override {
    const std::lock_guard lock(mutex_);
    return contents_.index.open(key, first);
  }

  std::vector<Entry> do_list(const std::string& folder, bool) override {
    const std::lock_guard lock(mutex_);
    return contents_.index.list(folder);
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
  const size_t affordable = std::max<size_t>(4, 500000 / (contents.index.places.size() + 1));
  return std::make_shared<RemoteZipStore>(name, std::min(requests_in_flight, affordable), open_archive,
                                          std::move(contents));
}

}  // namespace zarr::core
