#include "dataset/consolidate.h"

#include "dataset/contents.h"

namespace zarr::core {

void consolidate_committed(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& group) {
  hierarchy->chunks().wait_for_commits();
  Store& store = hierarchy->store();
  const Catalog catalog(store);
  std::vector<std::string> paths =
      store.traits().can_list ? catalog.descendants(group) : std::vector<std::string>();
  paths.push_back(group);
  for (std::string_view above = group; !above.empty();) paths.emplace_back(above = parent_of(above));
  std::vector<Amend> amends;
  for (const std::string& path : paths) {
    try {
      const auto record = catalog.find_declared(path);
      if (!record || record->kind != NodeKind::group ||
          growing_among(recorded_dimensions(record->attributes)).empty())
        continue;
      Node node(hierarchy, path, NodeKind::group);
      const Contents contents = Contents::load(node);
      contents.require_agreement(store);
      amends.push_back(contents.publishing(contents.steps));
    } catch (const Error& error) {
      if (!error.is_unreadable()) throw;  // what is no sound dataset is shown as it is
    }
  }
  consolidate(store, group, hierarchy->claims(), all_of(std::move(amends)));
}

}  // namespace zarr::core
