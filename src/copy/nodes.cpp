#include "copy/nodes.h"

#include <set>

#include "cf/conventions.h"
#include "cf/time_code.h"
#include "copy/journal.h"
#include "copy/select.h"
#include "tree/array.h"

namespace zarr::core {
namespace {

struct SourceNode {
  NodeRecord record;
  std::optional<ArraySnapshot> snapshot = {};
  std::optional<Error> damage = {};
  std::optional<Growth> growth = {};
  bool is_coordinate = false;
  bool is_chosen = false;
};

class SourceTree {
 public:
  SourceTree(CopyRequest& request, int format_there) : request_(request), hierarchy_(*request.source) {
    hierarchy_.chunks().settle(request.source_path);
    const Catalog catalog = hierarchy_.catalog_for_listing();
    nodes_[""] = {catalog.require(request.source_path)};
    if (request.format == 0) request.format = format_there != 0 ? format_there : nodes_[""].record.format;
    if (nodes_[""].record.kind == NodeKind::group) {
      for (const std::string& path : catalog.descendants(request.source_path))
        nodes_[std::string(relative_to(path, request.source_path))];
    }
    for_each([&](const std::string& name, SourceNode& node) {
      try {
        if (!name.empty()) node.record = catalog.require(path_of(name));
      } catch (const Error& error) {
        if (!error.is_unreadable()) throw;
        node.record.kind = NodeKind::array;
        node.damage = error;
      }
    });
    keep_to_committed();
  }

  std::vector<CopiedNode> translate() {
    choose();
    std::erase_if(nodes_, [](const auto& node) { return !node.second.is_chosen; });
    check_request();
    std::vector<CopiedNode> copied;
    for (const auto& entry : nodes_) {
      const SourceNode& node = entry.second;
      CopiedNode& next = copied.emplace_back(CopiedNode{entry.first, {}, node.snapshot});
      if (node.snapshot) {
        next.growth = node.growth;
        next.source_digest = digest_of(node.record.document.compact());
        plan_cut_array(request_, node.record,
                       {node.is_coordinate, !dimensions_.empty(), node.growth.has_value()}, next);
        next.record = next.array->record;
        if (!next.name.empty() && is_ragged_group(nodes_.at(std::string(parent_of(next.name))).record) &&
            next.array->layout->metadata.shape != node.snapshot->layout->metadata.shape)
          refuse("the region would cut ", quote(next.name), ", a part of a ragged array, away from its rows");
      } else {
        next.record = hierarchy_.store().with_error_context(
            path_of(next.name), [&] { return copied_cut_group(request_, path_of(next.name), node.record); });
        next.is_consolidated = next.name.empty() || is_consolidated(next.name, node.record);
      }
    }
    return copied;
  }

 private:
  std::string path_of(const std::string& name) const { return join_key(request_.source_path, name); }

  void for_each(FunctionRef<void(const std::string&, SourceNode&)> visit) {
    std::vector<std::pair<const std::string, SourceNode>*> all;
    all.reserve(nodes_.size());
    for (auto& node : nodes_) all.push_back(&node);
    hierarchy_.store().for_each(all.size(), [&](size_t i) { visit(all[i]->first, all[i]->second); });
  }

  void keep_to_committed() {
    Committed committed;
    const Catalog catalog = hierarchy_.catalog();
    for (std::string above = request_.source_path; !above.empty();) {
      above = std::string(parent_of(above));
      try {
        if (const auto group = catalog.find_declared(above)) committed.add(request_.source, above, *group);
      } catch (const Error& error) {
        // The groups above are no part of the copy.
        if (!error.is_unreadable() && error.kind() != Kind::denied) throw;
      }
    }
    for (const auto& [name, node] : nodes_) {
      if (node.record.kind == NodeKind::group) committed.add(request_.source, path_of(name), node.record);
    }
    for (auto& [path, member] : committed.members) {
      if (!is_within(path, request_.source_path)) continue;
      const std::string name(relative_to(path, request_.source_path));
      // Consolidated metadata may have left out a time without steps.
      if (nodes_.contains(std::string(parent_of(name))))
        nodes_[name] = {.record = std::move(member.record), .growth = member.growth};
    }
  }

  bool is_consolidated(const std::string& name, const NodeRecord& group) const {
    if (group.format == 2) return hierarchy_.store().contains(join_key(path_of(name), v2_consolidated_file));
    const Json& members = group.document.get("consolidated_metadata").get("metadata");
    return members.is_object() && !members.object().empty();
  }

  // An array is opened only if it is chosen, so that a damaged one can be left out.
  void open(const std::string& name, SourceNode& node) const {
    if (node.damage) throw Error(*node.damage);
    if (node.snapshot || node.record.kind != NodeKind::array) return;
    const bool leaves_netcdf = request_.format != node.record.format;
    node.snapshot =
        Array(request_.source, path_of(name), node.record, Follow::only_its_own, leaves_netcdf).snapshot();
  }

  std::vector<std::string> coordinates_of(const std::string& name, const SourceNode& node) const {
    return coordinates_used_by(name, node.record.attributes,
                               node.snapshot ? &node.snapshot->layout->metadata : nullptr,
                               [&](const std::string& path) {
                                 const auto found = nodes_.find(path);
                                 return found != nodes_.end() && found->second.record.kind == NodeKind::array;
                               });
  }

  bool is_asked_for(const std::string& name) const {
    const auto& wanted = request_.variables;
    return wanted.empty() ||
           std::any_of(wanted.begin(), wanted.end(), [&](const auto& one) { return is_within(name, one); });
  }

  void choose() {
    std::vector<std::string> pending;
    std::vector<std::string> names;
    for (const auto& node : nodes_) {
      if (is_asked_for(node.first)) pending.push_back(node.first);
      if (!node.first.empty()) names.push_back(node.first);
    }
    for (const std::string& name : request_.variables) {
      if (!nodes_.contains(name))
        refuse("there is no variable ", quote(name), names.empty() ? "" : suggest(name, names));
    }
    for_each([&](const std::string& name, SourceNode& node) {
      if (is_asked_for(name)) open(name, node);
    });
    while (!pending.empty()) {
      const std::string name = std::move(pending.back());
      pending.pop_back();
      SourceNode& node = nodes_.at(name);
      if (std::exchange(node.is_chosen, true)) continue;
      open(name, node);
      // Times lie far from zero, so they cannot spare a bit either.
      node.is_coordinate |= node.snapshot && !name.empty() &&
                            TimeCode::describes(node.snapshot->layout->metadata.type, node.record.attributes);
      pending.emplace_back(parent_of(name));
      for (const std::string& coordinate : coordinates_of(name, node)) {
        nodes_.at(coordinate).is_coordinate = true;
        pending.push_back(coordinate);
      }
    }
  }

  void check_request() {
    bool has_reals = false;
    for (const auto& [name, node] : nodes_) {
      if (!node.snapshot) continue;
      const ArrayMetadata& array = node.snapshot->layout->metadata;
      dimensions_.insert(array.dimension_names.begin(), array.dimension_names.end());
      ranks_.insert(static_cast<int64_t>(array.rank()));
      has_reals |= array.type.is_real() && !node.is_coordinate;
      name_region(array);
    }
    dimensions_.erase("");
    check_axes(request_.chunks, "chunks");
    check_axes(request_.shards, "shards");
    check_axes(request_.region, "region");
    if (request_.keep_bits && !has_reals) refuse("keep_bits was set, but no variable holds reals");
  }

  // A region by position must cut the coordinates too, or the dimensions would have two lengths.
  void name_region(const ArrayMetadata& array) {
    const auto& placed = request_.region.placed;
    for (size_t axis = 0; placed && placed->size() == array.rank() && axis < array.rank(); ++axis) {
      if (!array.dimension_names[axis].empty())
        request_.region.named.try_emplace(array.dimension_names[axis], (*placed)[axis]);
    }
  }

  template <class Value>
  void check_axes(const ByAxis<Value>& values, std::string_view what) const {
    const std::vector<std::string> known(dimensions_.begin(), dimensions_.end());
    for (const auto& entry : values.named) {
      if (dimensions_.contains(entry.first)) continue;
      refuse(what, ": there is no dimension ", quote(entry.first),
             known.empty() ? "; the axes have no names, so give one value for each"
                           : concat("; the dimensions are ", escape_controls(join(known, ", "))));
    }
    if (values.placed && !ranks_.contains(static_cast<int64_t>(values.placed->size())))
      refuse(what, ": no array has ", values.placed->size(), " axes; the ranks are ",
             Shape(ranks_.begin(), ranks_.end()));
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    hierarchy_.store().fail(Kind::invalid_argument, request_.source_path, cause...);
  }

  CopyRequest& request_;
  Hierarchy& hierarchy_;
  std::map<std::string, SourceNode> nodes_;  // by their paths from the top
  std::set<std::string> dimensions_;
  std::set<int64_t> ranks_;
};

}  // namespace

std::vector<CopiedNode> find_copied_nodes(CopyRequest request, int format_there) {
  if (request.nodes) return *request.nodes;
  resolve_selection(request);
  return SourceTree(request, format_there).translate();
}

std::vector<std::string> coordinates_used_by(std::string_view name, const Json& attributes,
                                             const ArrayMetadata* array,
                                             FunctionRef<bool(const std::string&)> is_array) {
  std::vector<std::string> used = listed_coordinates(attributes);
  used.push_back(bounds_name(attributes));
  if (array != nullptr) used.insert(used.end(), array->dimension_names.begin(), array->dimension_names.end());
  for (const char* key : {"grid_mapping", "climatology"}) {
    if (!attributes.get(key).is_string()) continue;
    for (const std::string_view word : split(attributes.get(key).string(), ' '))
      used.emplace_back(word.substr(0, word.find(':')));
  }
  std::erase(used, "");
  std::vector<std::string> paths;
  for (const std::string& word : used) {
    // As netCDF finds a name: in the node's own group, and then in those above.
    for (std::string_view group = array != nullptr ? parent_of(name) : name;; group = parent_of(group)) {
      const std::string path = word.starts_with('/') ? word.substr(1) : join_key(group, word);
      const bool is_found = !path.empty() && is_array(path);
      if (is_found) paths.push_back(path);
      if (is_found || group.empty()) break;
    }
  }
  return paths;
}

}  // namespace zarr::core
