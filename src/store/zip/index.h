// The keys of a zip archive, and where their bytes lie.
#pragma once

#include <map>

#include "store/local/file.h"
#include "store/store.h"
#include "store/zip/archive.h"

namespace zarr::core {

// Where a key's bytes lie: in an entry of an archive, or else in the spool.
struct ZipPlace {
  std::shared_ptr<ZipReader> reader;
  std::shared_ptr<const File> spool;
  uint64_t position = 0;  // the entry's number, or the offset in the spool
  uint64_t bytes = 0;
  bool compressed = false;
  uint64_t version = 0;
  uint32_t crc = 0;  // of an entry

  ReadOnward open(uint64_t offset) const {
    if (reader) return reader->open(position, offset);
    return [file = spool, at = position + offset](MutableBytes into) mutable {
      file->read(std::exchange(at, at + into.size()), into);
    };
  }
};

struct ZipIndex {
  ZipIndex() = default;
  ZipIndex(const std::shared_ptr<ZipReader>& reader, uint64_t version);

  std::unique_ptr<Value> open(const std::string& key, FirstRead first) const;
  std::vector<Entry> list(const std::string& folder, size_t most = SIZE_MAX) const;

  std::map<std::string, ZipPlace> places;  // by the name in the archive
  std::string top;  // the folder that a store was zipped with, if it is all that the archive holds
  // A file that no key stands for and that is no litter, or a folder if all keys are litter.
  std::string foreign_entry;
};

}  // namespace zarr::core
