#include "dropin/storage/file_in_store.h"

#include <filesystem>

#include "copy/committed.h"
#include "netcdf/mapping/from_zarr.h"

namespace zarr::core::dropin {
namespace {

struct FoundNode {
  std::string path;
  std::optional<NodeRecord> record = {};
  StoredVariable variable = {};
  ArrayMetadata metadata = {};  // as the mapping wants it
};

// An array at the root of its store is named after that.
std::string header_path(const FileInStore& file, const FoundNode& node) {
  if (!node.path.empty() || !node.variable.array) return node.path;
  const std::string& url = file.store().name();
  const std::string name = std::filesystem::path(url.substr(0, url.find_last_not_of('/') + 1)).stem();
  return is_valid_key(name) ? name : "array";
}

std::vector<FoundNode> find_nodes(FileInStore& file) {
  const Catalog catalog = file.hierarchy->catalog_for_listing();
  const auto root = catalog.find("");
  file.format = root ? root->format : catalog.format_at_or_below("", 1);
  if (file.format == 0) catalog.fail_missing("");
  std::vector<FoundNode> nodes{{""}};
  if (!root || root->kind == NodeKind::group) {
    for (std::string& path : catalog.descendants("")) nodes.push_back({std::move(path)});
  }
  file.hierarchy->for_each_node(nodes.size(), [&](size_t i) {
    FoundNode& node = nodes[i];
    node.record = i == 0 ? root : catalog.find(node.path);
    if (!node.record || node.record->kind != NodeKind::array) return;
    node.variable.path = node.path;
    try {
      file.open_array(node.variable, *node.record);
    } catch (const Error& error) {
      if (error.kind() != Kind::unsupported || i == 0) throw;
    }
  });
  return nodes;
}

ArrayMetadata without_shards(const Layout& layout) {
  ArrayMetadata metadata = layout.metadata;
  const Shape unit = layout.largest_unit();
  for (size_t axis = 0; axis < unit.size(); ++axis) metadata.edges[axis] = {{unit[axis], 1}};
  metadata.codecs = working_codecs(metadata.codecs);
  return metadata;
}

void find_committed_shapes(const FileInStore& file, std::vector<FoundNode>& nodes) {
  Committed committed;
  for (const FoundNode& node : nodes) {
    if (node.record && node.record->kind == NodeKind::group)
      committed.add(file.hierarchy, node.path, *node.record);
  }
  for (FoundNode& node : nodes) {
    if (!node.variable.array) continue;
    node.metadata = without_shards(*node.variable.array->layout());
    if (const auto found = committed.members.find(node.path);
        found != committed.members.end() && found->second.growth)
      node.metadata.shape.at(found->second.growth->axis) = found->second.growth->committed;
  }
}

netcdf::Header map_nodes(const FileInStore& file, const std::vector<FoundNode>& nodes) {
  std::map<std::string, netcdf::ZarrNode> mapped{{"", {}}};
  for (const FoundNode& node : nodes) {
    if (node.record && node.record->kind == NodeKind::group) mapped[node.path] = {node.record->attributes};
    if (node.variable.array) mapped[header_path(file, node)] = {node.record->attributes, &node.metadata};
  }
  return netcdf::map_hierarchy(mapped, file.store().name(), netcdf::Purpose::open);
}

void find_axes(const netcdf::Header& header, const netcdf::Variable& variable, StoredVariable& stored) {
  std::vector<size_t>& dimensions = stored.dimensions = variable.dimensions;
  if (stored.array) dimensions.resize(stored.array->layout()->metadata.rank());
  for (size_t axis = dimensions.size(); axis-- > 0;) {
    if (!header.dimensions[dimensions[axis]].unlimited) continue;
    stored.is_unlimited = true;
    if (std::count(dimensions.begin(), dimensions.end(), dimensions[axis]) == 1) stored.record_axis = axis;
  }
}

void take_nodes(FileInStore& file, std::vector<FoundNode> nodes) {
  file.header = map_nodes(file, nodes);

  std::map<std::string, FoundNode*> arrays;
  for (FoundNode& node : nodes) {
    if (node.record && node.record->kind == NodeKind::array) arrays[header_path(file, node)] = &node;
  }
  for (const netcdf::Node& group : file.header.groups)
    file.groups.push_back({true, group.path, group.name()});
  file.groups[0].exists = nodes[0].record.has_value();
  for (const netcdf::Variable& variable : file.header.variables) {
    StoredVariable& stored = file.variables.emplace_back(std::move(arrays.at(variable.path)->variable));
    arrays.erase(variable.path);
    stored.name = variable.name();
    find_axes(file.header, variable, stored);
  }
  for (const auto& [path, node] : arrays) file.left_out.push_back(node->path);
}

Json describe_nodes(const std::vector<FoundNode>& nodes) {
  Json::List all;
  for (const FoundNode& node : nodes) {
    all.emplace_back(Json::List{node.path, node.record ? describe_record(*node.record) : Json(),
                                node.variable.array ? Json::list_of(node.metadata.shape) : Json()});
  }
  return all;
}

std::vector<FoundNode> described_nodes(const FileInStore& file, const Json& description) {
  std::vector<FoundNode> nodes;
  for (const Json& item : description.list()) {
    const Json::List& fields = item.list();
    FoundNode& node = nodes.emplace_back(FoundNode{fields.at(0).string()});
    if (!fields.at(1).is_null()) node.record = described_record(fields.at(1));
    if (fields.at(2).is_null()) continue;
    node.variable.path = node.path;
    file.open_array(node.variable, node.record.value());
    node.metadata = without_shards(*node.variable.array->layout());
    node.metadata.shape = parse_shape(fields.at(2));
  }
  return nodes;
}

}  // namespace

Json describe_record(const NodeRecord& record) {
  return Json::List{record.kind == NodeKind::array, record.format, record.document, record.attributes};
}

NodeRecord described_record(const Json& description) {
  const Json::List& fields = description.list();
  return {fields.at(0) == true ? NodeKind::array : NodeKind::group, static_cast<int>(fields.at(1).integer()),
          fields.at(2), fields.at(3)};
}

FileInStore FileInStore::load(std::shared_ptr<Hierarchy> hierarchy, Json* description) {
  FileInStore file{std::move(hierarchy)};
  std::vector<FoundNode> nodes = find_nodes(file);
  find_committed_shapes(file, nodes);
  if (description != nullptr)
    *description = Json::Object{{"format", file.format}, {"nodes", describe_nodes(nodes)}};
  take_nodes(file, std::move(nodes));
  return file;
}

FileInStore FileInStore::follow(std::shared_ptr<Hierarchy> hierarchy, const Json& description) {
  FileInStore file{std::move(hierarchy), static_cast<int>(description.at("format").integer())};
  file.is_follower = true;
  if (const Json* nodes = description.find("nodes")) {
    take_nodes(file, described_nodes(file, *nodes));
  } else {
    file.header.groups.emplace_back();
  }
  return file;
}

void FileInStore::follow_header() {
  groups.resize(std::max(groups.size(), header.groups.size()));
  for (size_t i = variables.size(); i < header.variables.size(); ++i)
    find_axes(header, header.variables[i], variables.emplace_back());
}

void FileInStore::open_array(StoredVariable& variable, NodeRecord record) const {
  variable.array = std::make_shared<Array>(hierarchy, variable.path, std::move(record),
                                           is_follower ? Follow::only_its_own : Follow::attributes, true);
  variable.exists = true;
}

ArraySnapshot FileInStore::with_present_shape(ArraySnapshot array, const StoredVariable& variable) const {
  const Shape& known = array.layout->metadata.shape;
  const auto length_of = [&](size_t dimension) { return header.dimensions[dimension].length; };
  if (std::equal(known.begin(), known.end(), variable.dimensions.begin(),
                 [&](int64_t length, size_t dimension) { return length == length_of(dimension); }))
    return array;
  Shape shape;
  for (const size_t dimension : variable.dimensions) shape.push_back(length_of(dimension));
  array.layout =
      array.with_error_context([&] { return std::make_shared<const Layout>(*array.layout, shape); });
  return array;
}

}  // namespace zarr::core::dropin
