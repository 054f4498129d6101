// Stores that can be put back into a known state, and looked into.
#pragma once

#include <algorithm>
#include <cstring>

#include "faults/injector.h"
#include "support/map_backend.h"

namespace test {

using Keys = std::map<std::string, std::string>;

// What the keys hold for a reader, whatever the store. In a folder, a dataset has flat keys and the files of
// its writer, and a shard that grows in place may have dead bytes, so each of its inner chunks counts as a
// key.
inline Keys as_read(const Keys& keys) {
  Keys read;
  for (const auto& stored : keys) {
    std::string key = stored.first, value = stored.second;
    if (key.find(".zarr-writer") != std::string::npos || key.ends_with(".zarr-steps")) continue;
    const bool is_metadata = key.ends_with("zarr.json");
    if (key.starts_with("run/") && !is_metadata) std::replace(key.begin(), key.end(), '.', '/');
    for (size_t at = 0; is_metadata && (at = value.find(R"("separator": ".")", at)) != std::string::npos;)
      value[at + 14] = '/';
    if (!key.starts_with("run/shards/c/")) {
      read[key] = value;
      continue;
    }
    for (size_t place = 0; place < 3; ++place) {
      uint64_t entry[2];
      std::memcpy(entry, &value.at(16 * place + 15) - 15, sizeof entry);
      if (entry[0] != UINT64_MAX) read[key + " " + std::to_string(place)] = value.substr(entry[0], entry[1]);
    }
  }
  return read;
}

enum class Medium { folder, synced_folder, zip, synced_zip, custom };

class Place {
 public:
  explicit Place(Medium medium) : medium_(medium), url_(scratch_ / (is_zip() ? "s.zip" : "s.zarr")) {
    backend.hook = [](auto&, auto&) { return is_struck(CALL_OF_A_STORE) ? ZARR_IO : ZARR_OK; };
  }

  bool is_zip() const { return medium_ == Medium::zip || medium_ == Medium::synced_zip; }
  bool is_synced() const { return medium_ == Medium::synced_folder || medium_ == Medium::synced_zip; }
  std::string name() const { return medium_ == Medium::custom ? "map" : url_; }

  // It allocates nothing of its own.
  zarr_status open(const char* mode, const zarr_options* options, zarr_store** out) const {
    return medium_ == Medium::custom ? zarr_store_open_backend(backend.handle(), mode, options, out)
                                     : zarr_store_open(url_.c_str(), mode, options, out);
  }

  Store open(const char* mode, const Options& options = {}) const {
    Store store;
    ok(open(mode, make_options(options), store.out()));
    return store;
  }

  void remember() {
    values_ = backend.values;
    files_ = read_tree(scratch_.path());
  }

  void restore() {
    backend.values = values_;
    for (const auto& entry : fs::directory_iterator(scratch_.path())) fs::remove_all(entry);
    for (const auto& [path, content] : files_) write_file(scratch_ / path, content);
  }

  Keys keys() const {
    const Store store = open("r");
    Keys all;
    for (const std::string& key : names_of(zarr_store_list, store, ""))
      all[key] = bytes_of(zarr_store_get, store, key.c_str());
    return as_read(all);
  }

  // All that lies about and is no part of the store.
  Texts litter() const {
    Texts found;
    for (const auto& entry : fs::recursive_directory_iterator(scratch_.path())) {
      const bool is_beside = entry.path().parent_path() == scratch_.path() && entry.path() != url_;
      if (is_beside || entry.path().filename().string().starts_with(".zarr-tmp-"))
        found.push_back(entry.path());
    }
    return found;
  }

  MapBackend backend;

 private:
  Medium medium_;
  Scratch scratch_;
  std::string url_;
  Keys values_;
  Keys files_;
};

}  // namespace test
