// Pairs the nodes of two hierarchies, and reports how each pair differs.
#include "cf/quantization.h"
#include "inspect/array_diff.h"
#include "inspect/metadata_diff.h"
#include "tree/record_names.h"

namespace zarr::core {
namespace {

struct DiffedNode {
  NodeRecord record;
  std::optional<SelectedArray> array;
  std::shared_ptr<const Layout> layout;
};

struct NodePair {
  std::string path;
  std::array<bool, 2> exists = {};
  std::array<std::optional<DiffedNode>, 2> nodes = {};
  std::optional<ArrayDiff> values = {};
  Report rows = {};
  bool has_stand_in = false;

  ReportRow& add_row(const char* kind) { return rows.emplace_back().text("path", path).text("kind", kind); }
};

DiffedNode open_diffed(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path,
                       const Cuts& cuts) {
  NodeRecord record = hierarchy->catalog().require(path);
  if (record.kind == NodeKind::group) return {std::move(record), std::nullopt, nullptr};
  Array array(hierarchy, path, record, Follow::all, /*is_variable=*/true);
  SelectedArray part(array, cuts);
  auto layout = array.layout();
  if (part.view) layout = std::make_shared<const Layout>(*layout, part.snapshot.layout->metadata.shape);
  erase_stale_ranges(part.cut, path, record.attributes);
  return {std::move(record), std::move(part), std::move(layout)};
}

// What netCDF files lack, or what only records their types, in a form that xarray hides.
bool is_made_up(const MetadataDifference& difference) {
  if (difference.aspect != MetadataDifference::Aspect::attribute) return difference.what == "fill value";
  return difference.what.starts_with("_nc_") && difference.what != enumerations_record;
}

void report_metadata(NodePair& pair, const Inspection& inspection) {
  using Aspect = MetadataDifference::Aspect;
  const auto described = [&](size_t side) {
    return DescribedNode{pair.nodes[side]->record, pair.nodes[side]->layout.get()};
  };
  for (const MetadataDifference& difference : diff_metadata(described(0), described(1))) {
    if (pair.has_stand_in && is_made_up(difference)) continue;
    const bool is_attribute = difference.aspect == Aspect::attribute;
    const bool is_wanted =
        difference.aspect == Aspect::encoding || (is_attribute && is_quantization_attribute(difference.what))
            ? inspection.compares_encoding
            : inspection.compares_metadata || (!is_attribute && difference.what == "shape");
    if (!is_wanted || (is_attribute && inspection.ignored_attributes.contains(difference.what))) continue;
    ReportRow& row = pair.add_row(is_attribute ? "attribute" : "metadata").text("name", difference.what);
    if (difference.first) row.text("first", *difference.first);
    if (difference.second) row.text("second", *difference.second);
  }
}

// A scale that is no number unpacks nothing, and is compared as an attribute.
Packing packing_of(const DiffedNode& node) {
  ArrayMetadata metadata = node.layout->metadata;
  metadata.missing = meant_missing_values({node.record, node.layout.get()});
  Packing packing{metadata.type};
  failure_of([&] { packing = Packing::of(metadata, node.record.attributes); });
  return packing;
}

void plan_values(NodePair& pair, const Inspection& inspection, Meter& meter) {
  const DiffedNode& first = *pair.nodes[0];
  const DiffedNode& second = *pair.nodes[1];
  if (!first.array || !second.array || first.layout->metadata.rank() != second.layout->metadata.rank())
    return;
  if (auto comparer = ValueComparer::make(packing_of(first), packing_of(second), inspection.tolerance)) {
    pair.values.emplace(std::array{*first.array, *second.array}, std::move(comparer), inspection, meter);
  } else if (!inspection.compares_metadata) {
    pair.add_row("metadata")
        .text("name", "type")
        .text("first", first.layout->metadata.type.name())
        .text("second", second.layout->metadata.type.name());
  }
}

void compare_nodes(NodePair& pair, const Inspection& inspection, Meter& meter) {
  const auto& [first, second] = pair.nodes;
  // How values were rounded belongs to the encoding. What that did to them shows in the values.
  const auto tells_of_rounding = [](const auto& node) {
    return !node || (node->array && node->layout->metadata.rank() == 0 &&
                     is_quantization_container(node->record.attributes));
  };
  if (!inspection.compares_encoding && tells_of_rounding(first) && tells_of_rounding(second)) return;
  if (!first || !second || first->record.kind != second->record.kind) {
    ReportRow& row = pair.add_row("node");
    if (first) row.text("first", first->array ? "array" : "group");
    if (second) row.text("second", second->array ? "array" : "group");
    return;
  }
  report_metadata(pair, inspection);
  if (inspection.compares_values) plan_values(pair, inspection, meter);
}

// Such as "time=3, lat=7", or "3, 7".
std::string index_text(const Shape& index, const std::vector<std::string>& names) {
  std::vector<std::string> parts;
  parts.reserve(index.size());
  for (size_t axis = 0; axis < index.size(); ++axis)
    parts.push_back(concat(names[axis], names[axis].empty() ? "" : "=", index[axis]));
  return join(parts, ", ");
}

void report_values(NodePair& pair, Meter& meter) {
  const ValueDifferences found = pair.values->run(meter);
  const auto& names = pair.nodes[0]->layout->metadata.dimension_names;
  ReportRow& row = pair.add_row(found.count > 0 ? "values" : "equal");
  row.count("compared", pair.values->compared_count()).count("tolerated", found.tolerated);
  if (!found.first) return;
  row.count("count", found.count).text("index", index_text(found.first->index, names));
  row.text("first", found.first->values[0]).text("second", found.first->values[1]);
  if (!found.largest) return;
  row.real("largest", found.distance).text("largest_index", index_text(found.largest->index, names));
  row.text("largest_first", found.largest->values[0]).text("largest_second", found.largest->values[1]);
}

// What lies below a node that only one side has is not listed.
std::vector<NodePair> pair_nodes(const std::array<std::vector<std::string>, 2>& paths) {
  std::map<std::string, std::array<bool, 2>> sides;
  for (size_t side = 0; side < 2; ++side) {
    for (const std::string& path : paths[side]) sides[path][side] = true;
  }
  std::vector<NodePair> pairs;
  for (const auto& [path, exists] : sides) {
    if (sides.at(std::string(parent_of(path))) == std::array{true, true}) pairs.push_back({path, exists});
  }
  return pairs;
}

}  // namespace

Report run_diff(const Inspection& inspection, const std::shared_ptr<Hierarchy>& other,
                const std::string& other_path) {
  const std::array hierarchies{inspection.hierarchy, other};
  const std::array roots{inspection.path, other_path};
  const Store& stand_in = (other->store().traits().is_stand_in ? other : inspection.hierarchy)->store();
  const bool has_stand_in = stand_in.traits().is_stand_in;
  if (has_stand_in && inspection.compares_encoding)
    stand_in.fail(Kind::invalid_argument, "", "only Zarr stores have encodings to compare");
  return run_metered(inspection.progress, [&](Meter& meter) {
    std::vector<NodePair> pairs =
        pair_nodes({nodes_from(*hierarchies[0], roots[0]), nodes_from(*other, other_path)});
    const std::array cuts{find_cuts_below(hierarchies[0], roots[0], inspection.select),
                          find_cuts_below(other, other_path, inspection.select)};
    const auto attempt = [](NodePair& pair, FunctionRef<void()> step) {
      const auto failure = failure_of(step);
      if (failure && pair.path.empty()) throw Error(*failure);
      if (failure) pair.add_row("error").text("error", failure->what());
    };
    const auto prepare = [&](size_t i) {
      pairs[i].has_stand_in = has_stand_in;
      attempt(pairs[i], [&] {
        for (size_t side = 0; side < 2; ++side) {
          if (pairs[i].exists[side])
            pairs[i].nodes[side] =
                open_diffed(hierarchies[side], join_key(roots[side], pairs[i].path), cuts[side]);
        }
        compare_nodes(pairs[i], inspection, meter);
      });
    };
    const bool other_is_slow = other->store().traits().requests_in_flight > 0;
    hierarchies[other_is_slow ? 1 : 0]->for_each_node(
        pairs.size(), prepare, hierarchies[other_is_slow ? 0 : 1]->store().traits().any_thread);
    for (const NodePair& pair : pairs) meter.expect(pair.values ? pair.values->bytes() : 0);

    Report report;
    for (NodePair& pair : pairs) {
      if (pair.values) attempt(pair, [&] { report_values(pair, meter); });
      std::move(pair.rows.begin(), pair.rows.end(), std::back_inserter(report));
    }
    return report;
  });
}

}  // namespace zarr::core
