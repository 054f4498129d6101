#include "copy/along.h"

#include "cf/conventions.h"
#include "cf/dimension_link.h"
#include "dataset/record_entries.h"

namespace zarr::core {
namespace {

// These tell how a group's members are laid out, as for OME-Zarr's images, and hold for no other group.
bool is_about_members(std::string_view attribute) {
  constexpr std::string_view names[] = {"coordinates", "ome",  "multiscales", "omero",
                                        "plate",       "well", "labels",      "bioformats2raw.layout"};
  return is_group_record(attribute) || lower_case(attribute).starts_with("_nczarr") ||
         std::find(std::begin(names), std::end(names), attribute) != std::end(names);
}

class Gathering {
 public:
  Gathering(Relations& source, const WantedPart& part) : source_(source), part_(part) {}

  std::map<std::string, TakenNode> run() && {
    find_links();
    for (const std::string& path : part_.asked) take(path);
    take_bounded();
    follow_all();
    take_coordinates_of_groups_above();
    follow_all();
    choose_names();
    return describe();
  }

 private:
  struct Member {
    const RelatedNode* node;
    std::string name = {};
    bool is_coordinate = false;
    bool labels_part = false;
  };

  bool is_inside(std::string_view path) const { return is_within(path, part_.top); }

  Member& take(const std::string& path) {
    // A group on the way to an array may lack a metadata file.
    const RelatedNode* node = source_.find(path);
    const auto [found, is_new] =
        members_.try_emplace(path, Member{node != nullptr ? node : &implicit_group_});
    if (is_new) pending_.push_back(path);
    return found->second;
  }

  // A copy shares what it still sees above it, unless it has only a part of that. With labels of its own it
  // would no longer grow with the dataset around it.
  bool is_shared(const std::string& path, bool is_named_by_path, bool may_have_twin = true) {
    if (is_inside(path)) return false;
    for (const std::string& dimension : source_.find(path)->dimensions) {
      if (part_.cut_dimensions.contains(dimension)) return false;
    }
    if (part_.stays_in_hierarchy) {
      return !is_within(path, part_.base) &&
             (source_.resolve(parent_of(part_.base), name_of(path)) == path || is_named_by_path);
    }
    if (!may_have_twin || !part_.has_twin || source_.resolve(part_.top, name_of(path)) != path) return false;
    const auto [found, is_new] = has_twin_.try_emplace(path);
    if (is_new) found->second = part_.has_twin(path);
    return found->second;
  }

  bool is_left_to_twin(const std::string& path) const {
    return has_twin_.contains(path) && has_twin_.at(path) && !members_.contains(path);
  }

  // The nearest first. Those that the copy lies in too are left out.
  std::vector<std::string> groups_left() const {
    std::vector<std::string> groups;
    for (std::string_view group = part_.top; !group.empty();) {
      group = parent_of(group);
      if (!part_.stays_in_hierarchy || !is_within(part_.base, group)) groups.emplace_back(group);
    }
    return groups;
  }

  // Bounds get their units from their coordinate.
  void take_bounded() {
    std::vector<std::pair<std::string, std::string>> links;
    for (const auto& [path, node] : source_.nodes()) {
      if (!node.is_array() || !is_inside(path) || members_.contains(path)) continue;
      for (const Reference& reference : node.references()) {
        if (names_bounds(reference)) links.emplace_back(path, reference.name);
      }
    }
    for (const auto& [path, name] : links) {
      const auto bounds = source_.resolve(parent_of(path), name);
      if (bounds && part_.asked.contains(*bounds)) take(path).is_coordinate = true;
    }
  }

  // No attribute of the values names the variable that tells which station each belongs to.
  void find_links() {
    for (const auto& [path, node] : source_.nodes()) {
      if (const auto link = dimension_link(node.record.attributes, node.dimensions))
        links_.emplace(link->elements, path);
    }
  }

  void follow_links(const std::string& path, const RelatedNode& node) {
    const std::string_view group = parent_of(path);
    for (const std::string& dimension : node.dimensions) {
      for (auto [link, end] = links_.equal_range(dimension); link != end; ++link) {
        if (parent_of(link->second) == group) take(link->second).is_coordinate = true;
      }
    }
    const auto link = dimension_link(node.record.attributes, node.dimensions);
    if (!link) return;
    for (const std::string& owner : link->owners) {
      const auto labels = source_.resolve(group, owner);
      if (labels && source_.find(*labels)->length_of(owner) && !is_shared(*labels, false))
        take(*labels).is_coordinate = true;
    }
  }

  void follow_all() {
    while (!pending_.empty()) {
      const std::string path = std::move(pending_.back());
      pending_.pop_back();
      follow(path, members_.at(path).node);
    }
  }

  void follow(const std::string& path, const RelatedNode* node) {
    if (path != part_.top && is_inside(path)) take(std::string(parent_of(path)));
    const std::string group = node->scope(path);
    for (size_t axis = 0; axis < node->dimensions.size(); ++axis) {
      if (is_inside(path)) lengths_[node->dimensions[axis]].insert(node->shape[axis]);
      const auto index = source_.index_of(group, node->dimensions[axis], node->shape[axis]);
      if (!index || is_shared(*index, false)) continue;
      Member& member = take(*index);
      member.is_coordinate = true;
      member.labels_part |= is_inside(path);
    }
    for (const Reference& reference : node->references()) {
      const auto used = source_.resolve(group, reference.name);
      if (!used || is_shared(*used, reference.name.find('/') != std::string::npos, is_inside(path))) continue;
      Member& member = take(*used);
      member.is_coordinate |= needs_exact_values(reference, node->dimensions, member.node->dimensions);
    }
    follow_links(path, *node);
  }

  bool has_length(const std::string& dimension, int64_t length) const {
    const auto found = lengths_.find(dimension);
    return found != lengths_.end() && found->second.contains(length);
  }

  void take_coordinates_of_groups_above() {
    for (std::string_view group = part_.top; !group.empty();) {
      group = parent_of(group);
      for (const std::string& name : listed_coordinates(source_.attributes_of(group))) {
        const auto path = source_.resolve(group, name);
        if (!path || source_.resolve(part_.top, name) != path || is_shared(*path, false)) continue;
        const RelatedNode& node = *source_.find(*path);
        bool fits = !node.damage;
        for (size_t axis = 0; axis < node.shape.size(); ++axis) {
          const std::string& dimension = node.dimensions[axis];
          fits = fits && has_length(dimension, node.shape[axis]) &&
                 source_.index_of(part_.top, dimension, node.shape[axis]) ==
                     source_.index_of(parent_of(*path), dimension, node.shape[axis]);
        }
        if (!fits) continue;
        take(*path).is_coordinate = true;
        inherited_coordinates_.push_back(*path);
      }
    }
  }

  bool is_free(const std::string& name) {
    return !names_.contains(name) && source_.find(join_key(part_.top, name)) == nullptr;
  }

  std::string make_up(std::string_view stem) {
    for (int number = 1;; ++number) {
      std::string name = concat(stem, '_', number);
      const auto has_it = [&](const auto& one) { return one.second.node->length_of(name); };
      if (is_free(name) && std::none_of(members_.begin(), members_.end(), has_it))
        return *names_.insert(std::move(name)).first;
    }
  }

  void choose_names() {
    for (const auto& twin : has_twin_) {
      if (is_left_to_twin(twin.first)) names_.emplace(name_of(twin.first));
    }
    for (auto& [path, member] : members_) {
      if (is_inside(path)) member.name = relative_to(path, part_.top);
    }
    if (!part_.new_name.empty()) {
      Member& only = members_.at(*part_.asked.begin());
      const auto other = members_.find(join_key(part_.top, part_.new_name));
      if (other != members_.end() && &other->second != &only)
        throw Error(Kind::invalid_argument, quote(part_.new_name), " describes ", quote(only.name),
                    " and comes along, so choose another name for the copy");
      names_.insert(only.name = part_.new_name);
    }
    // The labels of the part's own dimensions have the first right to their names.
    for (const bool labels_part : {true, false}) {
      for (auto& [path, member] : members_) {
        if (is_inside(path) || member.labels_part != labels_part) continue;
        const std::string name(name_of(path));
        const auto length = member.node->length_of(name);
        const bool fits = labels_part || !lengths_.contains(name) || (length && has_length(name, *length));
        member.name = fits && is_free(name) ? *names_.insert(name).first : make_up(name);
      }
    }
  }

  // A dimension follows the name of its labels, and gives way to one of the part that has another length.
  std::string dimension_in_copy(const std::string& path, const std::string& dimension, int64_t length) {
    const auto index = source_.index_of(parent_of(path), dimension, length);
    if (index && !is_inside(*index) && members_.contains(*index)) return members_.at(*index).name;
    if (is_inside(path) || dimension.empty()) return dimension;
    if (!lengths_.contains(dimension)) lengths_[dimension].insert(length);
    if (has_length(dimension, length)) return dimension;
    std::string& name = other_dimensions_[{dimension, length}];
    if (name.empty()) name = make_up(dimension);
    return name;
  }

  std::string place_of(const std::string& path) const {
    const auto found = members_.find(path);
    return found == members_.end() ? path : join_key(part_.base, found->second.name);
  }

  // The copy, with the shared arrays that it may name.
  Relations relations_in_copy() const {
    RelatedNodes nodes;
    for (const auto& [path, node] : source_.nodes()) {
      if (members_.contains(path) || (part_.stays_in_hierarchy && !is_within(path, part_.base)))
        nodes.emplace(place_of(path), RelatedNode{{node.record.kind, node.record.format, {}}});
    }
    return Relations(std::move(nodes));
  }

  std::map<std::string, TakenNode> describe() {
    Relations copy = relations_in_copy();
    std::map<std::string, TakenNode> taken;
    for (const auto& entry : members_) {
      const std::string& path = entry.first;
      const Member& member = entry.second;
      RelatedNode node = *member.node;
      const std::string group = node.scope(path);
      const std::string new_group = node.scope(place_of(path));
      node.rewrite_references([&](const Reference& reference) {
        const auto used = source_.resolve(group, reference.name);
        const bool is_path = reference.name.find('/') != std::string::npos;
        if (!used || (is_path && new_group == group && place_of(*used) == *used)) return reference.name;
        if (is_left_to_twin(*used)) return std::string(name_of(*used));
        return copy.spell(new_group, place_of(*used), reference.name);
      });
      std::vector<std::string> dimensions;
      for (size_t axis = 0; axis < node.shape.size(); ++axis)
        dimensions.push_back(dimension_in_copy(path, node.dimensions[axis], node.shape[axis]));
      if (dimensions != node.dimensions) set_dimension_names(node.record, dimensions);
      for (size_t axis = 0; axis < dimensions.size(); ++axis)
        uses_.push_back({path, node.dimensions[axis], dimensions[axis]});
      taken.emplace(member.name, TakenNode{path, std::move(node.record), member.is_coordinate});
    }
    Json& top = taken.at("").record.attributes;
    for (auto& [name, node] : taken) {
      if (node.record.kind == NodeKind::group && !part_.asked.contains(node.source_path))
        drop_records_of_others(node.source_path, node.record.attributes);
    }
    add_records_from_outside(top);
    inherit_attributes(top);
    follow_default_coordinates(taken);
    return taken;
  }

  void follow_default_coordinates(std::map<std::string, TakenNode>& taken) {
    std::map<std::string, std::vector<CarriedVariable>> by_group;
    for (const auto& [name, node] : taken) {
      if (node.record.kind != NodeKind::array) continue;
      const std::string& path = node.source_path;
      const RelatedNode* group = source_.find(std::string(parent_of(path)));
      by_group[std::string(parent_of(name))].push_back(
          {std::string(name_of(name)), node.record.attributes.get("coordinates"),
           group != nullptr && has_default_coordinates(group->record.attributes, name_of(path),
                                                       members_.at(path).node->record.attributes)});
    }
    for (const auto& [group, variables] : by_group)
      carry_default_coordinates(taken.at(group).record.attributes, variables);
  }

  void drop_records_of_others(const std::string& group, Json& attributes) const {
    erase_variable_records(attributes, [&](std::string_view variable, std::string_view) {
      const auto member = members_.find(join_key(group, variable));
      return !variable.empty() && (member == members_.end() || name_of(member->second.name) != variable);
    });
    erase_dimension_records(attributes, [&](const std::string& dimension) {
      return std::none_of(uses_.begin(), uses_.end(), [&](const DimensionUse& use) {
        return use.name == dimension && is_within(use.array, group);
      });
    });
  }

  void add_records_from_outside(Json& top) {
    for (const auto& [path, member] : members_) {
      if (!is_inside(path) || (!part_.new_name.empty() && member.name == part_.new_name))
        copy_variable_records(source_.attributes_of(parent_of(path)), name_of(path), top, member.name);
    }
    std::set<std::pair<std::string_view, std::string_view>> done;
    for (const DimensionUse& use : uses_) {
      if (!done.emplace(parent_of(use.array), use.name).second) continue;
      // The nearest record holds. A group that has labels of its own for a dimension shares none.
      for (std::string_view group = parent_of(use.array);; group = parent_of(group)) {
        const std::string index = join_key(group, use.name);
        if (part_.stays_in_hierarchy && is_within(part_.base, group) && !members_.contains(index)) break;
        if (is_left_to_twin(index)) break;
        Json unused = Json::Object();
        if (copy_dimension_records(source_.attributes_of(group), use.name, is_inside(group) ? unused : top,
                                   use.new_name) ||
            members_.contains(index) || group.empty())
          break;
      }
    }
  }

  void inherit_attributes(Json& top) {
    const std::vector<std::string> groups = groups_left();
    const bool may_share = !groups.empty() && !part_.stays_in_hierarchy && part_.attributes_above;
    const Json shared = may_share ? part_.attributes_above() : Json();
    Json seen = top;
    for (const std::string& group : groups) {
      const Json above = source_.attributes_of(group);
      Json inherited = Json::Object();
      for (const auto& [name, value] : above.object()) {
        if (seen.find(name) != nullptr || is_about_members(name)) continue;
        seen.set(name, value);
        if (shared.find(name) == nullptr || shared.at(name) != value) inherited.set(name, value);
      }
      Json records = above;
      erase_variable_records(records, [&](std::string_view, std::string_view attribute) {
        return inherited.find(attribute) == nullptr;
      });
      copy_variable_records(records, "", top, "");
      top.merge(inherited);
    }
    for (const std::string& path : inherited_coordinates_)
      list_coordinates(top, {&members_.at(path).name, 1});
  }

  struct DimensionUse {
    std::string array;
    std::string name;
    std::string new_name;
  };

  Relations& source_;
  const WantedPart& part_;
  const RelatedNode implicit_group_{NodeRecord::new_group(3)};
  std::map<std::string, Member> members_;  // by their paths in the source
  std::vector<std::string> pending_;
  std::multimap<std::string, std::string> links_;  // their paths, by the dimension of their elements
  std::map<std::string, bool> has_twin_;
  std::vector<std::string> inherited_coordinates_;
  std::map<std::string, std::set<int64_t>> lengths_;  // of the part's own dimensions
  std::set<std::string> names_;                       // that the top group gains
  std::map<std::pair<std::string, int64_t>, std::string> other_dimensions_;
  std::vector<DimensionUse> uses_;
};

}  // namespace

std::map<std::string, TakenNode> take_along(Relations& source, const WantedPart& part) {
  const RelatedNode* top = source.find(part.top);
  if (top != nullptr && top->is_array()) return {{"", {part.top, top->record}}};
  return Gathering(source, part).run();
}

}  // namespace zarr::core
