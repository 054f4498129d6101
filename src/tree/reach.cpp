#include "tree/reach.h"

#include "tree/outline.h"

namespace zarr::core {

Reach Reach::around(Store& store) {
  auto enclosure = store.enclosure();
  return enclosure ? Reach(store, std::move(*enclosure)) : Reach(store);
}

std::vector<Reach> Reach::through_links(Store& store, const std::string& path) {
  std::vector<Reach> reaches;
  for (Store::Enclosure& enclosure : store.linked_enclosures(path))
    reaches.push_back({store, std::move(enclosure)});
  return reaches;
}

bool Reach::may_have_copy(const std::string& group, int format) const {
  const std::string key = holder_key(group, format);
  if (!is_inside(group)) {
    // A store that merely lies somewhere below a group is no member of it.
    const std::string_view parent = relative_to(parent_of(folder_), group);
    const auto outline = read_outline_if_readable(store(), key);
    return outline && outline->listed && (parent.empty() || outline->lists(parent));
  }
  if (format == 2) return store().contains(key);
  bool may_have = false;
  // It may be large, so it is not parsed.
  store().retry_if_replaced(key, [&] {
    const auto holder = store().open(key);
    may_have = holder != nullptr;
    if (!holder || holder->size() > Json::max_bytes) return;
    const std::string_view text = as_text(holder->whole());
    may_have = text.find(R"("inline")", text.find(R"("consolidated_metadata")")) != std::string_view::npos;
  });
  return may_have;
}

std::string holder_key(const std::string& group, int format) {
  return join_key(group, format == 3 ? v3_metadata_file : v2_consolidated_file);
}

}  // namespace zarr::core
