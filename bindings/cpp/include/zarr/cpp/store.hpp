// Stores: the places that hold a hierarchy of groups and arrays.
#ifndef ZARR_CPP_STORE_HPP
#define ZARR_CPP_STORE_HPP

#include <string>
#include <string_view>
#include <vector>

#include "zarr/cpp/handle.hpp"
#include "zarr/cpp/options.hpp"
#include "zarr/cpp/text.hpp"

namespace zarr {

enum class NodeKind : zarr_kind {
  absent = ZARR_KIND_ABSENT,
  array = ZARR_KIND_ARRAY,
  group = ZARR_KIND_GROUP
};

// A node's path is names joined by "/"; "" is the root.
class Store : public detail::Closable<zarr_store, zarr_store_close> {
 public:
  Store() = default;

  // `url` is a folder, a path ending in ".zip", "memory://", or an s3://, gs://, az:// or http(s):// URL.
  // `mode` is "r", "r+" (must exist), "a" (create if absent), "w" (replace) or "w-" (fail if present).
  static Store open(const std::string& url, std::string_view mode = "r", const Options& options = {}) {
    return adopt(detail::get<zarr_store*>(zarr_store_open, detail::terminated(url).c_str(),
                                          detail::terminated(mode).c_str(), options.to_c().get()));
  }

  // Takes over a handle from the C API, such as that of zarr_store_open_backend().
  static Store adopt(zarr_store* handle) { return Store(handle); }

  // Finishes buffered and background writes, refreshes consolidated metadata, and writes a zip archive.
  void flush() { check(zarr_store_flush(c_handle())); }

  // Flushes and, with the option all_or_nothing, puts the new store in the old one's place.
  void commit() { check(zarr_store_commit(c_handle())); }

  // Cuts every growing time axis back to the steps that had ended by a date such as "2000-03-01".
  void truncate_after(std::string_view date) {
    check(zarr_store_truncate_after(c_handle(), detail::terminated(date).c_str()));
  }

  // Stores what waits in the write buffer or the background, and touches no metadata.
  void flush_chunks() { check(zarr_store_flush_chunks(c_handle())); }

  // The URL without any login or query.
  std::string name() const { return detail::get_text(zarr_store_name, c_handle()); }

  NodeKind node_kind(std::string_view path) const {
    return static_cast<NodeKind>(
        detail::get<zarr_kind>(zarr_node_kind, c_handle(), detail::terminated(path).c_str()));
  }

  // These two take all that is below the node along.
  void delete_node(std::string_view path) {
    check(zarr_node_delete(c_handle(), detail::terminated(path).c_str()));
  }
  void move_node(std::string_view from, std::string_view to) {
    check(zarr_node_move(c_handle(), detail::terminated(from).c_str(), detail::terminated(to).c_str()));
  }

  // Writes consolidated metadata for a group. From then on each flush or close keeps it fresh.
  void consolidate(std::string_view path = "") {
    check(zarr_node_consolidate(c_handle(), detail::terminated(path).c_str()));
  }

  // The stored bytes of a key such as "temperature/c/0/0". Only get_key() fails for an absent one.
  std::string get_key(std::string_view key) const {
    return detail::get_bytes(zarr_store_get, c_handle(), detail::terminated(key).c_str());
  }
  void put_key(std::string_view key, std::string_view bytes) {
    check(zarr_store_put(c_handle(), detail::terminated(key).c_str(), bytes.data(), bytes.size()));
  }
  void erase_key(std::string_view key) {
    check(zarr_store_erase(c_handle(), detail::terminated(key).c_str()));
  }

  // Every key at any depth below `folder`, sorted and in full.
  std::vector<std::string> list_keys(std::string_view folder = "") const {
    return detail::get_names(zarr_store_list, c_handle(), detail::terminated(folder).c_str());
  }

 private:
  explicit Store(zarr_store* handle) : Closable(handle) {}
};

namespace detail {

// Calls a function that takes a store and a path first, and answers with a handle.
template <class T, class Function, class... Arguments>
T* open_node(Function function, const Store& store, std::string_view path, Arguments... arguments) {
  return get<T*>(function, store.c_handle(), terminated(path).c_str(), arguments...);
}

}  // namespace detail
}  // namespace zarr

#endif
