#include "handles.h"
#include "tree/raw_keys.h"

using namespace zarr::capi;

zarr_status zarr_store_get(zarr_store* store, const char* key, void** out, size_t* out_bytes) {
  return produce_bytes(out, out_bytes,
                       [&](auto allocate) { get_key(hierarchy_of(store), not_null(key, "key"), allocate); });
}

zarr_status zarr_store_put(zarr_store* store, const char* key, const void* value, size_t bytes) {
  return guard([&] { put_key(hierarchy_of(store), not_null(key, "key"), to_bytes(value, bytes, "value")); });
}

zarr_status zarr_store_erase(zarr_store* store, const char* key) {
  return guard([&] { erase_key(hierarchy_of(store), not_null(key, "key")); });
}

zarr_status zarr_store_list(zarr_store* store, const char* folder, zarr_names** out) {
  return produce(
      out, [&] { return new zarr_names{keys_below(hierarchy_of(store), to_path(store, folder, "folder"))}; });
}
