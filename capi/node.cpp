#include "dataset/consolidate.h"
#include "handles.h"
#include "tree/tree.h"

using namespace zarr::capi;

static_assert(static_cast<int>(NodeKind::array) == ZARR_KIND_ARRAY &&
              static_cast<int>(NodeKind::group) == ZARR_KIND_GROUP);

zarr_status zarr_node_kind(zarr_store* store, const char* path, zarr_kind* out) {
  return get_value(out, [&] {
    const auto record = hierarchy_of(store).catalog().find(to_path(store, path));
    return record ? static_cast<zarr_kind>(record->kind) : +ZARR_KIND_ABSENT;
  });
}

zarr_status zarr_node_delete(zarr_store* store, const char* path) {
  return guard([&] { delete_node(hierarchy_of(store), to_path(store, path)); });
}

zarr_status zarr_node_move(zarr_store* store, const char* from, const char* to) {
  return guard(
      [&] { move_node(hierarchy_of(store), to_path(store, from, "from"), to_path(store, to, "to")); });
}

zarr_status zarr_node_consolidate(zarr_store* store, const char* path) {
  return guard([&] {
    const std::string normal = to_path(store, path);
    consolidate_committed(store->hierarchy, normal);
  });
}
