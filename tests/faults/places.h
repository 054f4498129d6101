// Stores that can be put back into a known state, and looked into.
#pragma once

#include "faults/injector.h"
#include "support/map_backend.h"

namespace test {

using Keys = std::map<std::string, std::string>;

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
    return all;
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
