// Groups: nodes that hold other nodes.
#ifndef ZARR_CPP_GROUP_HPP
#define ZARR_CPP_GROUP_HPP

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "zarr/cpp/attributes.hpp"
#include "zarr/cpp/store.hpp"

namespace zarr {

// A `format` is 2, 3, or 0 for that of the groups above, and otherwise 3.
class Group : public detail::Closable<zarr_group, zarr_group_close> {
 public:
  Group() = default;

  static Group open(const Store& store, std::string_view path = "") {
    return adopt(detail::open_node<zarr_group>(zarr_group_open, store, path));
  }

  // Also creates the groups above it.
  static Group create(const Store& store, std::string_view path = "", int format = 0) {
    return adopt(detail::open_node<zarr_group>(zarr_group_create, store, path, format));
  }

  // Many processes may do this at once.
  static Group open_or_create(const Store& store, std::string_view path = "", int format = 0) {
    return adopt(detail::open_node<zarr_group>(zarr_group_open_or_create, store, path, format));
  }

  // Opens a group from what another process knows of it, without reading the store.
  static Group open_metadata(const Store& store, std::string_view path, int format,
                             std::string_view attrs_json = "{}") {
    return adopt(detail::open_node<zarr_group>(zarr_group_open_metadata, store, path, format,
                                               detail::terminated(attrs_json).c_str()));
  }

  // Takes over a handle from the C API.
  static Group adopt(zarr_group* handle) { return Group(handle); }

  // The names of the members, sorted.
  std::vector<std::string> list() const { return detail::get_names(zarr_group_list, c_handle()); }

  // The paths from this group of all nodes at any depth, each before its members.
  std::vector<std::string> walk() const { return detail::get_names(zarr_group_walk, c_handle()); }

  int format() const { return detail::get<std::int32_t>(zarr_group_format, c_handle()); }
  Attributes attrs() const { return detail::attributes(shared(), zarr_group_attrs); }

  // Reads the metadata again, to see what another process changed.
  void refresh() { check(zarr_group_refresh(c_handle())); }

 private:
  explicit Group(zarr_group* handle) : Closable(handle) {}
};

}  // namespace zarr

#endif
