// Reading and writing archives with libzip, which nothing else sees.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/source.h"
#include "store/file.h"

namespace zarr::core {

struct ZipEntry {
  std::string name;
  uint64_t bytes;
  bool compressed;
};

// One version of an archive. Any number of threads may read it.
class ZipReader {
 public:
  explicit ZipReader(std::unique_ptr<Source> archive);
  ~ZipReader();

  // In the archive's order, with duplicates.
  std::vector<ZipEntry> entries();

  // An entry that is read to its end is checked against its CRC. A compressed one must be.
  void read(uint64_t entry, uint64_t offset, MutableBytes into);

 private:
  struct Handle;
  std::unique_ptr<Handle> take_handle();
  void give_handle(std::unique_ptr<Handle> handle);

  std::unique_ptr<Source> archive_;
  Mutex mutex_;
  std::vector<std::unique_ptr<Handle>> idle_;  // a libzip handle serves one thread at a time
};

// Writes an archive whose entry i is `entries[i]`, with the bytes of `open(i)`. Entries are
// stored, since chunks are compressed already and stored entries can be read in parts. Only one
// entry is open at a time, and it is read in pieces if it has parts.
void write_zip(const File& file, const std::vector<ZipEntry>& entries,
               FunctionRef<std::unique_ptr<Source>(size_t)> open);

}  // namespace zarr::core
