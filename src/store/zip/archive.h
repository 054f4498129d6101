// Reading and writing archives with libzip, which nothing else sees.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/source.h"
#include "store/local/file.h"

namespace zarr::core {

// Each call fills its argument with the next bytes.
using ReadOnward = std::function<void(MutableBytes)>;

struct ZipEntry {
  std::string name;
  uint64_t bytes;
  bool compressed;
  uint32_t crc = 0;  // of an entry that is read
};

// One version of an archive. Any number of threads may read it.
class ZipReader {
 public:
  explicit ZipReader(std::unique_ptr<Source> archive);
  ~ZipReader();

  size_t request_cost() const { return archive_->request_cost(); }

  // In the archive's order, with duplicates.
  std::vector<ZipEntry> entries();

  // An entry that is read from its start to its end is checked against its CRC. A compressed one can
  // only be read from its start. The reader must outlive the result.
  ReadOnward open(uint64_t entry, uint64_t offset);

 private:
  struct Handle;
  class Cursor;
  std::unique_ptr<Handle> take_handle();
  void give_handle(std::unique_ptr<Handle> handle) noexcept;

  std::unique_ptr<Source> archive_;
  Mutex mutex_;
  std::vector<std::unique_ptr<Handle>> idle_;  // a libzip handle serves one thread at a time
};

// Writes an archive whose entry i is `entries[i]`, with the bytes of `open(i)`, one at a time. Entries
// are stored, since chunks are compressed already and stored entries can be read in parts.
void write_zip(const File& file, const std::vector<ZipEntry>& entries, FunctionRef<ReadOnward(size_t)> open);

}  // namespace zarr::core
