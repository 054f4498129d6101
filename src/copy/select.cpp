#include "copy/select.h"

namespace zarr::core {
namespace {

// In a view, the part begins at 0.
Stretch stretch_of_cut(const DimensionCut& cut, bool is_in_view) {
  const int64_t start = is_in_view ? 0 : cut.positions[0];
  return {start, start + std::ssize(cut.positions)};
}

// Whether one region says all for this dimension, in each of the arrays.
bool is_one_stretch(const Cuts& cuts, const std::string& dimension, const DimensionCut& cut,
                    std::span<const ArrayToCut> arrays) {
  if (!cut.is_contiguous() || !cut.turns.empty()) return false;
  return std::all_of(arrays.begin(), arrays.end(), [&](const ArrayToCut& array) {
    if (std::count(array.dimensions.begin(), array.dimensions.end(), dimension) == 0) return true;
    const auto group = cuts.find(parent_of(array.path));
    if (group == cuts.end() || !group->second.contains(dimension)) return false;
    const DimensionCut& other = *group->second.at(dimension);
    return &other == &cut || (other.positions == cut.positions && other.turns.empty());
  });
}

}  // namespace

void resolve_selection(CopyRequest& request) {
  if (request.select.empty()) return;
  Store& store = request.source->store();
  if (request.region.placed)
    store.fail(Kind::invalid_argument, request.source_path,
               "beside a selection by labels, the region must name its dimensions");
  CopyRequest whole = request;
  whole.select.clear();
  whole.chunks = whole.shards = {};
  std::vector<ArrayToCut> arrays;
  const std::vector<CopiedNode> nodes = find_copied_nodes(whole, 0);
  for (const CopiedNode& node : nodes) {
    if (!node.source) continue;
    const ArrayMetadata& array = node.source->layout->metadata;
    arrays.push_back({node.source->path, node.record.attributes, array.dimension_names, array.shape});
  }
  const Cuts cuts = find_cuts(nodes[0].source_hierarchy, nodes[0].source_path, request.select, arrays);
  for (const auto& [group, cut] : cuts) {
    for (const auto& [dimension, one] : cut) {
      if (whole.region.named.contains(dimension))
        store.fail(Kind::invalid_argument, request.source_path, "the dimension ", quote(dimension),
                   " has both a region and a selection by labels; give only one");
      if (request.region.named.contains(dimension)) continue;
      if (is_one_stretch(cuts, dimension, *one, arrays)) {
        request.region.named[dimension] = stretch_of_cut(*one, false);
      } else {
        request.cuts[group][dimension] = one;
      }
    }
  }
  request.select.clear();
}

void plan_cut_array(const CopyRequest& request, const NodeRecord& record, ArrayRole role, CopiedNode& node) {
  const ArraySnapshot stored = node.source.value();
  const Cut cut = cut_of(request.cuts, stored);
  if (cut.empty()) {
    node.array = copied_array(request, record, stored, role);
    return;
  }
  const Cut rearranging = rearranging_part(cut, stored.path);
  CopyRequest own = request;
  for (const auto& [dimension, one] : cut)
    own.region.named[dimension] = stretch_of_cut(*one, rearranging.contains(dimension));
  NodeRecord changed = record;
  erase_stale_ranges(cut, stored.path, changed.attributes);
  role.is_rearranged = !rearranging.empty();
  node.array = copied_array(own, changed, stored, role);
  if (rearranging.empty()) return;
  node.view = std::make_shared<const ArrayView>(stored, record.attributes, rearranging);
  node.source = node.view->snapshot();
}

NodeRecord copied_cut_group(const CopyRequest& request, const std::string& path, const NodeRecord& record) {
  const auto found = request.cuts.find(path);
  if (found == request.cuts.end()) return copied_group(request, record);
  CopyRequest own = request;
  for (const auto& [dimension, one] : found->second) own.region.named[dimension] = stretch_of_cut(*one, true);
  return copied_group(own, record);
}

}  // namespace zarr::core
