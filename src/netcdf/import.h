// netCDF files as a read-only store.
#pragma once

#include "netcdf/reader.h"

namespace zarrctl::netcdf {

class Import {
 public:
  explicit Import(Join join);
  Import(const Import&) = delete;
  Import& operator=(const Import&) = delete;

  // An uncompressed hierarchy, whose chunks are read from the files on demand. It must not outlive this.
  Store open(const zarr_options* options);

  // Throws Failure if the node at `path` cannot be copied, and otherwise prints the notes on it.
  void check_node(const std::string& path);

  // Of the largest chunk that HDF5 must decode for the nodes that were checked.
  size_t largest_chunk_bytes() const { return largest_chunk_bytes_; }

 private:
  struct Entry {
    std::string document;
    Words notes;
    std::optional<size_t> variable = {};
    Shape chunks = {};
    Shape grid = {};
  };
  struct Value;

  std::unique_ptr<Value> open_key(const std::string& key);
  void read(Value& value, uint64_t offset, char* out, size_t bytes);
  Words keys_below(const std::string& prefix) const;
  // The array that holds a key or folder, and the part of a chunk's index that this spells.
  std::pair<const Entry*, Shape> find_chunks(const std::string& key) const;

  std::string name_;
  std::map<std::string, Entry> nodes_;
  std::optional<Reader> reader_;
  size_t largest_chunk_bytes_ = 0;
};

}  // namespace zarrctl::netcdf
