#include "copy/nodes.h"

#include "cf/dimension_link.h"
#include "cf/time_code.h"
#include "copy/along.h"
#include "copy/journal.h"
#include "copy/rounding_metadata.h"
#include "copy/select.h"
#include "copy/twins.h"
#include "dataset/record_entries.h"
#include "tree/array.h"
#include "tree/group_records.h"

namespace zarr::core {
namespace {

class SourceTree {
 public:
  SourceTree(CopyRequest& request, int format_there, const std::shared_ptr<Hierarchy>& target)
      : request_(request), relations_(load(format_there)) {
    choose();
    if (!target) return;
    const std::string root = store().location("");
    const std::string place = target->store().location(request.target_path);
    part_.stays_in_hierarchy = is_within(place, root) && !passes_separate_store(relative_to(place, root));
    if (part_.stays_in_hierarchy) part_.base = relative_to(place, root);
    part_.has_twin = [this, target](const std::string& path) {
      return has_twin_above({target, request_.target_path}, {request_.source, path}, *relations_.find(path));
    };
    part_.attributes_above = [this, target] { return attributes_above({target, request_.target_path}); };
  }

  std::vector<CopiedNode> translate() {
    const auto taken = store().with_error_context(part_.top, [&] { return take_along(relations_, part_); });
    std::vector<CopiedNode> copied;
    copied.reserve(taken.size());
    for (const auto& [name, node] : taken)
      copied.push_back({name, node.record, node.source_path, request_.source});
    // An array is opened only if it is taken, so that a damaged one can be left out.
    store().for_each(copied.size(), [&](size_t i) { open(copied[i]); });
    for (CopiedNode& node : copied) {
      node.locates = taken.at(node.name).is_coordinate;
      node.is_coordinate =
          node.locates || (node.source && !node.name.empty() &&
                           TimeCode::describes(node.source->layout->metadata.type, node.record.attributes));
    }
    check_request(copied);
    CopyRequest by_names = request_;
    by_names.region.placed.reset();
    for (CopiedNode& next : copied) {
      const std::string& path = next.source_path;
      if (!next.source) {
        next.is_consolidated = next.name.empty() || is_consolidated(path, next.record);
        next.record =
            store().with_error_context(path, [&] { return copied_cut_group(request_, path, next.record); });
        continue;
      }
      if (const auto found = committed_.members.find(path); found != committed_.members.end())
        next.growth = found->second.growth;
      next.source_digest = digest_of(next.record.document.compact());
      // Positions are meant for the axes of what was asked for, and not for those of its bounds.
      const bool goes_by_names = !part_.asked.contains(path) && relations_.find(path)->is_variable();
      plan_cut_array(goes_by_names ? by_names : request_, next.record,
                     {next.is_coordinate, may_be_variable(next), next.growth.has_value()}, next);
      next.record = next.array->record;
      if (!next.name.empty() && is_ragged_group(taken.at(std::string(parent_of(next.name))).record) &&
          next.array->layout->metadata.shape != next.stored().layout->metadata.shape)
        refuse("the region would cut ", quote(next.name), ", a part of a ragged array, away from its rows");
    }
    for (const CopiedNode& node : copied) require_true_link(node, copied);
    add_rounding_metadata(request_, copied);
    return copied;
  }

 private:
  // The positions that a link holds are copied as they are, so all that they count must be there.
  void require_true_link(const CopiedNode& node, const std::vector<CopiedNode>& copied) const {
    if (!node.array) return;
    const auto link = dimension_link(node.record.attributes, node.array->layout->metadata.dimension_names);
    if (!link) return;
    bool has_elements = false;
    std::string cut;
    for (const CopiedNode& other : copied) {
      if (!other.array || !is_within(node.name, parent_of(other.name))) continue;
      const ArrayMetadata& array = other.array->layout->metadata;
      for (size_t axis = 0; axis < array.rank(); ++axis) {
        const std::string& dimension = array.dimension_names[axis];
        has_elements = has_elements || dimension == link->elements;
        const bool grows = other.growth && other.growth->axis == axis;
        const int64_t whole = grows ? other.growth->committed : other.stored().layout->metadata.shape[axis];
        if (link->counts(dimension) && array.shape[axis] < whole) cut = dimension;
      }
    }
    if (has_elements && !cut.empty())
      refuse(link_text(node.name, *link), ", which would be untrue of a part of ", quote(cut));
  }

  Store& store() const { return request_.source->store(); }

  Relations load(int format_there) {
    std::string& path = request_.source_path;
    request_.source->chunks().settle(path);
    const NodeRecord top = request_.source->catalog_for_listing().require(path);
    if (request_.format == 0) request_.format = format_there != 0 ? format_there : top.format;
    const bool is_array = top.kind == NodeKind::array;
    if (!is_array || request_.array_needs_group) {
      NodeInHierarchy whole = in_whole_hierarchy(request_.source, path);
      request_.source = std::move(whole.hierarchy);
      path = std::move(whole.path);
    }
    RelatedNodes nodes = load_related(store(), request_.source->catalog_for_listing(), path);
    part_.top = path;
    part_.base = request_.target_path;
    keep_to_committed(nodes);
    if (is_array && request_.array_needs_group && !path.empty()) {
      part_.top = parent_of(path);
      part_.base = parent_of(request_.target_path);
      part_.new_name = name_of(request_.target_path);
    }
    return Relations(std::move(nodes), path, request_.source->catalog());
  }

  void keep_to_committed(RelatedNodes& nodes) {
    const Catalog catalog = request_.source->catalog();
    for (std::string above = request_.source_path; !above.empty();) {
      above = std::string(parent_of(above));
      try {
        if (const auto group = catalog.find_declared(above)) committed_.add(request_.source, above, *group);
      } catch (const Error& error) {
        // The groups above are no part of the copy.
        if (!error.is_unreadable() && error.kind() != Kind::denied) throw;
      }
    }
    for (const auto& [path, node] : nodes) {
      if (!node.is_array()) committed_.add(request_.source, path, node.record);
    }
    // Consolidated metadata may have left out a time without steps.
    for (const auto& [path, member] : committed_.members) {
      if (nodes.contains(path) || nodes.contains(std::string(parent_of(path))) ||
          !is_within(path, request_.source_path))
        nodes.insert_or_assign(path, RelatedNode::of(member.record));
    }
  }

  bool is_consolidated(const std::string& path, const NodeRecord& group) const {
    if (group.format == 2) return store().contains(join_key(path, v2_consolidated_file));
    const Json& members = group.document.get("consolidated_metadata").get("metadata");
    return members.is_object() && !members.object().empty();
  }

  void open(CopiedNode& node) const {
    if (node.record.kind != NodeKind::array) return;
    // Opening names the file of any other fault.
    if (const auto& damage = relations_.nodes().at(node.source_path).damage;
        damage && node.record.format == 0)
      throw Error(*damage);
    node.source = Array(request_.source, node.source_path, node.record, Follow::only_its_own,
                        !keeps_netcdf_account(request_, node.record))
                      .snapshot();
  }

  // A scalar has no names to show that it is one of xarray's, so the arrays beside it tell.
  bool may_be_variable(const CopiedNode& node) const {
    if (node.name.empty()) return !node.source_path.empty() || !request_.target_path.empty();
    return !dimensions_.empty() || !groups_without_names_.contains(std::string(parent_of(node.name)));
  }

  void choose() {
    std::vector<std::string> names;
    const auto& wanted = request_.variables;
    for (const auto& [path, node] : relations_.nodes()) {
      if (!is_within(path, request_.source_path)) continue;
      const std::string name(relative_to(path, request_.source_path));
      if (!name.empty()) names.push_back(name);
      if (!wanted.empty() &&
          std::none_of(wanted.begin(), wanted.end(), [&](const auto& one) { return is_within(name, one); }))
        continue;
      part_.asked.insert(path);
      if (node.is_array()) name_region(node);
    }
    for (const std::string& name : wanted) {
      if (std::find(names.begin(), names.end(), name) == names.end())
        refuse("there is no variable ", quote(name), names.empty() ? "" : suggest(name, names));
    }
    for (const auto& cut : request_.region.named) part_.cut_dimensions.insert(cut.first);
    for (const auto& group : request_.cuts) {
      for (const auto& cut : group.second) part_.cut_dimensions.insert(cut.first);
    }
  }

  void check_request(const std::vector<CopiedNode>& nodes) {
    bool has_reals = false;
    std::set<int64_t> ranks;
    std::set<int64_t> asked_ranks;
    for (const CopiedNode& node : nodes) {
      if (!node.source) continue;
      const ArrayMetadata& array = node.source->layout->metadata;
      dimensions_.insert(array.dimension_names.begin(), array.dimension_names.end());
      if (array.rank() > 0 && array.dimension_names[0].empty())
        groups_without_names_.emplace(parent_of(node.name));
      ranks.insert(static_cast<int64_t>(array.rank()));
      if (part_.asked.contains(node.source_path)) asked_ranks.insert(static_cast<int64_t>(array.rank()));
      has_reals |= can_be_rounded(array.type) && !node.is_coordinate;
    }
    dimensions_.erase("");
    check_axes(request_.chunks, "chunks", ranks);
    check_axes(request_.shards, "shards", ranks);
    check_axes(request_.region, "region", asked_ranks);
    if (request_.precision && !has_reals)
      refuse(request_.precision->key(), " was set, but no variable holds reals");
  }

  // A region by position must cut the coordinates too, or the dimensions would have two lengths.
  void name_region(const RelatedNode& array) {
    const auto& placed = request_.region.placed;
    for (size_t axis = 0; placed && placed->size() == array.shape.size() && axis < placed->size(); ++axis) {
      if (!array.dimensions[axis].empty())
        request_.region.named.try_emplace(array.dimensions[axis], (*placed)[axis]);
    }
  }

  template <class Value>
  void check_axes(const ByAxis<Value>& values, std::string_view what, const std::set<int64_t>& ranks) const {
    const std::vector<std::string> known(dimensions_.begin(), dimensions_.end());
    for (const auto& entry : values.named) {
      if (dimensions_.contains(entry.first)) continue;
      refuse(what, ": there is no dimension ", quote(entry.first),
             known.empty() ? "; the axes have no names, so give one value for each"
                           : concat("; the dimensions are ", escape_controls(join(known, ", "))));
    }
    if (values.placed && !ranks.contains(static_cast<int64_t>(values.placed->size())))
      refuse(what, ": no array has ", values.placed->size(), " axes; the ranks are ",
             Shape(ranks.begin(), ranks.end()));
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    store().fail(Kind::invalid_argument, request_.source_path, cause...);
  }

  CopyRequest& request_;
  WantedPart part_;
  Committed committed_;
  Relations relations_;
  std::set<std::string> dimensions_;
  std::set<std::string> groups_without_names_;
};

}  // namespace

std::vector<CopiedNode> find_copied_nodes(CopyRequest request, int format_there,
                                          const std::shared_ptr<Hierarchy>& target) {
  if (request.nodes) return *request.nodes;
  resolve_selection(request);
  return SourceTree(request, format_there, target).translate();
}

void record_added_variables(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped,
                            const std::shared_ptr<Hierarchy>& target, const std::string& top) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!skipped[i] || nodes[i].array) continue;
    const Json& records = nodes[i].record.attributes;
    const auto add = [&](Json& attributes) {
      std::set<std::string> added;
      std::set<std::string> old;
      for (size_t k = 0; k < nodes.size(); ++k) {
        const auto& array = nodes[k].array;
        if (!array) continue;
        const auto& dimensions = array->layout->metadata.dimension_names;
        (skipped[k] ? old : added).insert(dimensions.begin(), dimensions.end());
        if (skipped[k] || parent_of(nodes[k].name) != nodes[i].name) continue;
        const std::string_view name = name_of(nodes[k].name);
        erase_variable_records(attributes, [&](std::string_view variable, auto) { return variable == name; });
        copy_variable_records(records, name, attributes, name);
        if (has_default_coordinates(records, name, nodes[k].record.attributes)) continue;
        DefaultCoordinates defaults(attributes.get(default_coordinates_attribute));
        defaults.note_named(name, nodes[k].record.attributes.get("coordinates"));
        if (!defaults.record().is_null()) attributes.set(default_coordinates_attribute, defaults.record());
      }
      for (const std::string& dimension : added) {
        if (!old.contains(dimension)) copy_dimension_records(records, dimension, attributes, dimension);
      }
    };
    Node group(target, join_key(top, nodes[i].name), NodeKind::group);
    Json changed = *group.attributes();
    add(changed);
    if (changed != *group.attributes()) group.edit_attributes(add);
  }
}

std::vector<std::string> coordinates_used_by(std::string_view name, const Json& attributes,
                                             const ArrayMetadata* array,
                                             FunctionRef<bool(const std::string&)> is_array) {
  const RelatedNode node{{array != nullptr ? NodeKind::array : NodeKind::group, 0, {}, attributes}};
  std::vector<std::string> used = array != nullptr ? array->dimension_names : std::vector<std::string>();
  for (const Reference& reference : node.references()) used.push_back(reference.name);
  std::vector<std::string> paths;
  for (const std::string& word : used) {
    if (auto path = resolve_reference(node.scope(name), word, is_array)) paths.push_back(std::move(*path));
  }
  return paths;
}

}  // namespace zarr::core
