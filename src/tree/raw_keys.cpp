#include "tree/raw_keys.h"

#include <algorithm>

namespace zarr::core {
namespace {

void settle_key(Hierarchy& hierarchy, const std::string& key) {
  if (!is_valid_key(key))
    hierarchy.store().fail(Kind::invalid_argument, "", "the key ", quote(key),
                           R"( must not have an empty, "." or ".." part)");
  hierarchy.flush_chunks(key);
}

}  // namespace

void get_key(Hierarchy& hierarchy, const std::string& key, Allocate allocate) {
  settle_key(hierarchy, key);
  Store& store = hierarchy.store();
  store.retry_if_replaced(key, [&] {
    const auto value = store.open(key);
    if (!value) store.fail(Kind::not_found, key, "nothing is stored under this key");
    value->read(0, allocate(value->size()));
  });
}

void put_key(Hierarchy& hierarchy, const std::string& key, Bytes value) {
  settle_key(hierarchy, key);
  hierarchy.store().put(key, value);
  hierarchy.note_changed_key(key);
}

void erase_key(Hierarchy& hierarchy, const std::string& key) {
  settle_key(hierarchy, key);
  hierarchy.store().erase(key);
  hierarchy.note_changed_key(key);
}

std::vector<std::string> keys_below(Hierarchy& hierarchy, const std::string& folder) {
  std::vector<std::string> keys;
  hierarchy.flush_chunks(folder);
  hierarchy.store().walk(folder, false, [&](const std::string& key, int64_t) { keys.push_back(key); });
  std::sort(keys.begin(), keys.end());
  return keys;
}

}  // namespace zarr::core
