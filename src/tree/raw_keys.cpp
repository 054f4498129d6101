#include "tree/raw_keys.h"

#include <algorithm>

#include "tree/outline.h"

namespace zarr::core {
namespace {

void require_valid_key(const Store& store, const std::string& key) {
  if (!is_valid_key(key))
    store.fail(Kind::invalid_argument, "", "the key ", quote(key),
               R"( must not have an empty, "." or ".." part)");
}

bool is_group(Store& store, const std::string& path) {
  try {
    const auto record = find_outlined(store, path);
    return record && record->kind == NodeKind::group;
  } catch (const Error& error) {
    if (!error.is_unreadable()) throw;
    return false;
  }
}

void change_key(Hierarchy& hierarchy, const std::string& key, FunctionRef<void()> change) {
  require_valid_key(hierarchy.store(), key);
  hierarchy.chunks().settle(key);
  if (!is_metadata_file_name(name_of(key)) || name_of(key) == v2_consolidated_file) return change();
  hierarchy.store().require_writable(key);
  const std::string node(parent_of(key));
  if (!is_group(hierarchy.store(), node))
    return hierarchy.consolidated().withhold({node}, Extent::all_below, change);
  change();
  hierarchy.consolidated().note_change(node);
}

}  // namespace

void get_key(Hierarchy& hierarchy, const std::string& key, Allocate allocate) {
  require_valid_key(hierarchy.store(), key);
  if (!hierarchy.chunks().with_stored(key, {}, [&](Value& value) { value.read(0, allocate(value.size())); }))
    hierarchy.store().fail(Kind::not_found, key, "nothing is stored under this key");
}

void put_key(Hierarchy& hierarchy, const std::string& key, Bytes value) {
  const std::vector<std::string_view> names = split(key, '/');
  for (size_t i = 0; i < names.size(); ++i) {
    if (i + 1 < names.size() ? is_reserved_name(names[i]) : is_own_name(names[i]))
      hierarchy.store().fail(Kind::invalid_argument, key, "the name ", quote(names[i]), " is reserved");
  }
  change_key(hierarchy, key, [&] { hierarchy.store().put(key, value); });
}

void erase_key(Hierarchy& hierarchy, const std::string& key) {
  change_key(hierarchy, key, [&] { hierarchy.store().erase(key); });
}

std::vector<std::string> keys_below(Hierarchy& hierarchy, const std::string& folder) {
  std::vector<std::string> keys;
  hierarchy.chunks().settle(folder);
  hierarchy.store().walk(folder, false, [&](const std::string& key, int64_t) { keys.push_back(key); });
  std::sort(keys.begin(), keys.end());
  return keys;
}

}  // namespace zarr::core
