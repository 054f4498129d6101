#include <algorithm>

#include "handles.h"

using namespace zarr::capi;

namespace {

// With what was pending for it stored.
std::string settled_key(zarr_store* store, const char* key) {
  const Store& opened = hierarchy_of(store).store();
  if (!is_valid_key(not_null(key, "key")))
    opened.fail(Kind::invalid_argument, "", "the key ", quote(key),
                R"( must not have an empty, "." or ".." part)");
  store->hierarchy->flush_chunks(key);
  return key;
}

}  // namespace

zarr_status zarr_store_get(zarr_store* store, const char* key, void** out, size_t* out_bytes) {
  return produce_bytes(out, out_bytes, [&](auto allocate) {
    read_value(hierarchy_of(store).store(), settled_key(store, key), allocate);
  });
}

zarr_status zarr_store_put(zarr_store* store, const char* key, const void* value, size_t bytes) {
  return guard([&] {
    hierarchy_of(store).store().put(settled_key(store, key), to_bytes(value, bytes, "value"));
    hierarchy_of(store).note_changed_key(key);
  });
}

zarr_status zarr_store_erase(zarr_store* store, const char* key) {
  return guard([&] {
    hierarchy_of(store).store().erase(settled_key(store, key));
    hierarchy_of(store).note_changed_key(key);
  });
}

zarr_status zarr_store_list(zarr_store* store, const char* folder, zarr_names** out) {
  return produce(out, [&] {
    std::vector<std::string> keys;
    hierarchy_of(store).flush_chunks(to_path(store, folder, "folder"));
    hierarchy_of(store).store().walk(to_path(store, folder, "folder"), false,
                                     [&](const std::string& key, int64_t) { keys.push_back(key); });
    std::sort(keys.begin(), keys.end());
    return new zarr_names{std::move(keys)};
  });
}
