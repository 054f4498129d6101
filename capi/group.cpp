#include "handles.h"
#include "tree/create.h"

using namespace zarr::capi;

namespace {

zarr_group* new_group(zarr_store* store, const std::string& path) {
  auto* group = new zarr_group{Node(store->hierarchy, path, NodeKind::group)};
  store->hierarchy->add_handle();
  return group;
}

zarr_status create(zarr_store* store, const char* path, int32_t format, IfExists if_exists,
                   zarr_group** out) {
  return produce(out, [&] {
    const std::string normal = to_path(store, path);
    create_group(hierarchy_of(store), normal, to_format(format), if_exists);
    return new_group(store, normal);
  });
}

Node& node_of(zarr_group* group) { return not_null(group, "group")->node; }

// Fails if the group was deleted.
Catalog catalog_of(Node& node) {
  node.record();
  return node.hierarchy().catalog_for_listing();
}

}  // namespace

zarr_status zarr_group_create(zarr_store* store, const char* path, int32_t format, zarr_group** out) {
  return create(store, path, format, IfExists::fail, out);
}

zarr_status zarr_group_open_or_create(zarr_store* store, const char* path, int32_t format, zarr_group** out) {
  return create(store, path, format, IfExists::keep, out);
}

zarr_status zarr_group_open(zarr_store* store, const char* path, zarr_group** out) {
  return produce(out, [&] { return new_group(store, to_path(store, path)); });
}

zarr_status zarr_group_list(zarr_group* group, zarr_names** out) {
  return produce(out, [&] {
    Node& node = node_of(group);
    return new zarr_names{catalog_of(node).members(node.path())};
  });
}

zarr_status zarr_group_walk(zarr_group* group, zarr_names** out) {
  return produce(out, [&] {
    Node& node = node_of(group);
    std::vector<std::string> paths = catalog_of(node).descendants(node.path());
    for (std::string& path : paths) path = std::string(relative_to(path, node.path()));
    return new zarr_names{std::move(paths)};
  });
}

zarr_status zarr_group_format(zarr_group* group, int32_t* out) {
  return get_value(out, [&] { return node_of(group).record()->format; });
}

zarr_attrs* zarr_group_attrs(zarr_group* group) { return group != nullptr ? &group->attrs : nullptr; }

zarr_status zarr_group_refresh(zarr_group* group) {
  return guard([&] { node_of(group).reload(); });
}

zarr_status zarr_group_close(zarr_group* group) {
  return guard([&] {
    const std::unique_ptr<zarr_group> owned(group);
    if (owned) close_handle(owned->node.hierarchy(), [] {});
  });
}
