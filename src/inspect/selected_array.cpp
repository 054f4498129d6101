#include "inspect/selected_array.h"

#include "inspect/inspection.h"

namespace zarr::core {

Cuts find_cuts_below(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                     const TypedLabels& labels) {
  if (labels.empty()) return {};
  const std::vector<std::string> paths = nodes_from(*hierarchy, path);
  std::vector<ArrayToCut> arrays(paths.size());
  hierarchy->for_each_node(paths.size(), [&](size_t i) {
    const auto failure = failure_of([&] {
      const auto array = array_at(hierarchy, join_key(path, paths[i]));
      if (!array) return;
      const auto layout = array->layout();
      arrays[i] = {array->path(), *array->attributes(), layout->metadata.dimension_names,
                   layout->metadata.shape};
    });
    if (failure && paths[i].empty()) throw Error(*failure);
  });
  std::erase_if(arrays, [](const ArrayToCut& array) { return array.shape.empty(); });
  return find_cuts(hierarchy, path, labels, arrays);
}

SelectedArray::SelectedArray(Array& array, const Cuts& cuts)
    : hierarchy(array.shared_hierarchy()), snapshot(array.snapshot()) {
  cut = cut_of(cuts, snapshot);
  if (cut.empty()) return;
  view = std::make_shared<const ArrayView>(snapshot, *array.attributes(), cut);
  snapshot = view->snapshot();
}

}  // namespace zarr::core
