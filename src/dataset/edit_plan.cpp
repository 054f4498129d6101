#include "dataset/edit_plan.h"

#include "cf/conventions.h"
#include "dataset/dimensions.h"
#include "dataset/record_entries.h"

namespace zarr::core {
namespace {

template <class... Parts>
[[noreturn]] void refuse_edit(const Parts&... cause) {
  throw Error(Kind::exists, cause...);
}

bool share_dimensions(std::string_view array, std::string_view other) {
  return is_within(parent_of(array), parent_of(other)) || is_within(parent_of(other), parent_of(array));
}

// The hierarchy before and after an edit. A deletion is a move to nowhere.
class EditPlanner {
 public:
  EditPlanner(const RelatedNodes& nodes, std::string from, std::optional<std::string> to)
      : old_(nodes), before_(nodes), from_(std::move(from)), to_(std::move(to)) {
    for (const auto& [path, node] : old_) {
      if (const auto place = place_of(path)) new_.emplace(*place, node);
    }
    for (std::string_view above = to_ ? std::string_view(*to_) : ""; !above.empty();)
      new_.try_emplace(std::string(above = parent_of(above)), RelatedNode{NodeRecord::new_group(3)});
    unedited_ = new_;
    const auto is_netcdfs = [](const auto& field) { return lower_case(field.first).starts_with("_nczarr"); };
    for (const Json* json : {&old_.at(from_).record.attributes, &old_.at(from_).record.document}) {
      if (json->is_object() && std::any_of(json->object().begin(), json->object().end(), is_netcdfs))
        refuse_edit(
            "netCDF keeps its own list of this store's members, which would become wrong; copy the "
            "store to format 3, and edit that");
    }
    if (is_ragged_group({NodeKind::group, 0, {}, before_.attributes_of(parent_of(from_))}))
      refuse_edit("it is a part of a ragged array; name the group ", quote(parent_of(from_)), " instead");
  }

  Json run() && {
    if (to_ && old_.at(from_).is_array()) rename_axis_of_coordinate(*to_);
    Relations after(new_);
    for (const auto& [path, node] : old_) {
      const auto place = place_of(path);
      if (place && node.is_array()) check_labels(after, path, *place);
      if (place && node.is_array() && *place != path) check_lengths(after, path, *place);
      if (place) follow_references(after, path, *place);
      if (node.is_array()) keep_units_of_bounds(path);
    }
    follow_records();
    follow_default_coordinates();
    return differences();
  }

 private:
  std::optional<std::string> place_of(const std::string& path) const {
    if (!is_within(path, from_)) return path;
    return to_ ? std::optional(join_key(*to_, relative_to(path, from_))) : std::nullopt;
  }

  void rename_axis_of_coordinate(const std::string& to) {
    const RelatedNode& moved = old_.at(from_);
    const std::string name(name_of(from_));
    const std::string new_name(name_of(to));
    const bool is_index = !moved.dimensions.empty() && moved.dimensions[0] == name;
    if (is_index && parent_of(from_) != parent_of(to) &&
        growing_among(recorded_dimensions(before_.attributes_of(parent_of(from_)))) == name)
      refuse_edit("its dimension grows in this group, so it cannot leave that; move the whole group");
    if (name == new_name || (!is_index && !moved.dimensions.empty())) return;
    for (const auto& [path, old] : old_) {
      if (is_index && share_dimensions(path, to) && old.length_of(new_name))
        refuse_edit("its dimension would be named ", quote(new_name), ", like another that ", quote(path),
                    " has");
      const std::string group = old.scope(path);
      if (before_.resolve(group, name) != from_) continue;
      if (is_index && old.damage)
        refuse_edit(quote(path), " may have its dimension, but cannot be read: ", old.damage->what());
      const auto length = old.length_of(name);
      if (length && before_.index_of(group, name, *length) != from_) continue;
      RelatedNode& node = new_.at(place_of(path).value_or(path));
      Json& attributes = node.record.attributes;
      const std::vector<std::string> listed = listed_coordinates(attributes);
      if (node.is_array() && (is_index || std::find(listed.begin(), listed.end(), name) != listed.end()))
        rename_axis(attributes, name, new_name);
      if (is_index && node.is_array())
        std::replace(node.dimensions.begin(), node.dimensions.end(), name, new_name);
      if (!is_index || node.is_array() || has_dimension_of_its_own(path, name)) continue;
      erase_dimension_records(attributes, [&](const auto& one) { return one == name || one == new_name; });
      copy_dimension_records(old.record.attributes, name, attributes, new_name);
    }
  }

  bool has_dimension_of_its_own(const std::string& group, const std::string& name) {
    return std::any_of(old_.begin(), old_.end(), [&](const auto& one) {
      const auto length = one.second.length_of(name);
      return length && parent_of(one.first) == group && before_.index_of(group, name, *length) != from_;
    });
  }

  void check_labels(Relations& after, const std::string& path, const std::string& place) {
    const RelatedNode& old = old_.at(path);
    for (size_t axis = 0; axis < old.shape.size(); ++axis) {
      const std::string& dimension = new_.at(place).dimensions[axis];
      const auto was = before_.index_of(parent_of(path), old.dimensions[axis], old.shape[axis]);
      const auto now = after.index_of(parent_of(place), dimension, old.shape[axis]);
      const auto kept = was ? place_of(*was) : std::nullopt;
      if (kept == now) continue;
      // A namesake of another shape never labelled it.
      const bool had_labels = was && old_.at(*was).length_of(old.dimensions[axis]);
      if (had_labels && !now && kept)
        refuse_edit(quote(path), " would lose its labels ", quote(*was),
                    "; move the whole group, or copy the variable, which brings its coordinates");
      if (had_labels && now)
        refuse_edit(quote(path), " would be labelled by ", quote(*now), " in place of ", quote(*was),
                    "; first give one of the two another name");
      if (now && !new_.at(*now).length_of(dimension))
        refuse_edit(quote(*now), " would have the name of a dimension of ", quote(path),
                    ", but cannot label it; choose another name");
    }
  }

  // Arrays that were together before are no concern of this edit.
  void check_lengths(Relations& after, const std::string& path, const std::string& place) const {
    const RelatedNode& node = new_.at(place);
    for (size_t axis = 0; axis < node.shape.size(); ++axis) {
      const std::string& dimension = node.dimensions[axis];
      if (dimension.empty()) continue;
      const auto refuse = [&](int64_t length, std::string_view other) {
        refuse_edit("the dimension ", quote(dimension), " has the length ", node.shape[axis], " in ",
                    quote(path), " but ", length, " in ", other.empty() ? "the root" : quote(other),
                    "; choose another group");
      };
      for (const auto& [other, there] : old_) {
        const int64_t length = there.length_of(dimension).value_or(node.shape[axis]);
        const bool were_together = parent_of(other) == parent_of(place) ? parent_of(other) == parent_of(path)
                                                                        : share_dimensions(path, other);
        if (length != node.shape[axis] && !is_within(other, from_) && share_dimensions(place, other) &&
            !were_together)
          refuse(length, other);
      }
      const Dimensions recorded = recorded_dimensions(after.attributes_of(parent_of(place)));
      const auto found = recorded.find(dimension);
      if (path == from_ && parent_of(path) != parent_of(place) && found != recorded.end() &&
          !found->second.grows && found->second.length != node.shape[axis])
        refuse(found->second.length, parent_of(place));
    }
  }

  void follow_references(Relations& after, const std::string& path, const std::string& place) {
    RelatedNode& node = new_.at(place);
    const std::string group = node.scope(path);
    const std::string new_group = node.scope(place);
    bool loses_term = false;
    node.rewrite_references([&](const Reference& reference) -> std::string {
      const auto used = before_.resolve(group, reference.name);
      if (!used) return reference.name;
      const auto now = place_of(*used);
      loses_term = loses_term || (!now && reference.attribute == "formula_terms");
      if (!now) return "";
      if (*now == *used && place == path && after.resolve(group, reference.name) == now)
        return reference.name;
      std::string name = after.spell(new_group, *now, reference.name);
      if (!node.is_array() && *used == from_ && name.find('/') != std::string::npos) {
        is_listed_anew_ = true;
        return "";
      }
      if (std::any_of(name.begin(), name.end(),
                      [](char c) { return c == ' ' || c == ':' || c == '\t' || c == '\n'; }))
        refuse_edit("the attribute ", quote(reference.attribute), " of ", quote(path),
                    " names it, and cannot hold a name with a space or a colon");
      return name;
    });
    // CF takes an absent term for zero, so the rest of the formula would give wrong levels.
    if (loses_term) node.record.attributes.erase("formula_terms");
  }

  // Readers give bounds the units and calendar of their coordinate only within one group.
  void keep_units_of_bounds(const std::string& coordinate) {
    const RelatedNode& node = old_.at(coordinate);
    for (const Reference& reference : node.references()) {
      const auto bounds =
          names_bounds(reference) ? before_.resolve(parent_of(coordinate), reference.name) : std::nullopt;
      const auto place = bounds ? place_of(*bounds) : std::nullopt;
      const auto owner = place_of(coordinate);
      if (!place || (owner && parent_of(*owner) == parent_of(*place)) ||
          (owner == coordinate && place == bounds))
        continue;
      Json& attributes = new_.at(*place).record.attributes;
      attributes = with_inherited(attributes, node.record.attributes);
    }
  }

  void follow_records() {
    const std::string group(parent_of(from_));
    const Json records = before_.attributes_of(group);
    const auto forget = [&](std::string_view path) {
      if (const auto found = new_.find(std::string(parent_of(path))); found != new_.end())
        erase_variable_records(found->second.record.attributes,
                               [&](std::string_view variable, auto) { return variable == name_of(path); });
    };
    forget(from_);
    if (to_) {
      forget(*to_);
      const std::string name(name_of(*to_));
      Json& attributes = new_.at(std::string(parent_of(*to_))).record.attributes;
      copy_variable_records(records, name_of(from_), attributes, name);
      if (is_listed_anew_) list_coordinates(attributes, {&name, 1});
    }
    const auto is_used = [&](const RelatedNodes& nodes, const std::string& dimension) {
      return std::any_of(nodes.begin(), nodes.end(), [&](const auto& one) {
        return is_within(one.first, group) && one.second.length_of(dimension);
      });
    };
    if (const auto found = new_.find(group); found != new_.end()) {
      erase_dimension_records(found->second.record.attributes, [&](const std::string& dimension) {
        return dimension != growing_among(recorded_dimensions(records)) && is_used(old_, dimension) &&
               !is_used(new_, dimension);
      });
    }
  }

  void follow_default_coordinates() {
    std::map<std::string, std::vector<CarriedVariable>> by_group;
    for (const auto& [path, node] : old_) {
      const auto place = place_of(path);
      if (!place || !node.is_array()) continue;
      const RelatedNode* group = before_.find(std::string(parent_of(path)));
      by_group[std::string(parent_of(*place))].push_back(
          {std::string(name_of(*place)), new_.at(*place).record.attributes.get("coordinates"),
           group != nullptr &&
               has_default_coordinates(group->record.attributes, name_of(path), node.record.attributes)});
    }
    for (const auto& [group, variables] : by_group) {
      if (const auto found = new_.find(group); found != new_.end())
        carry_default_coordinates(found->second.record.attributes, variables);
    }
  }

  Json differences() const {
    Json plan = Json::Object();
    for (const auto& [path, node] : new_) {
      const RelatedNode& old = unedited_.at(path);
      Json set = Json::Object();
      Json::List erased;
      for (const auto& [key, value] : node.record.attributes.object()) {
        if (old.record.attributes.get(key) != value) set.set(key, value);
      }
      for (const auto& attribute : old.record.attributes.object()) {
        if (node.record.attributes.find(attribute.first) == nullptr) erased.emplace_back(attribute.first);
      }
      if (set.object().empty() && erased.empty() && node.dimensions == old.dimensions) continue;
      Json edit = Json::Object{{"set", set}, {"erase", erased}};
      if (node.dimensions != old.dimensions) edit.set("dimensions", Json::list_of(node.dimensions));
      plan.set(path, edit);
    }
    return plan;
  }

  const RelatedNodes& old_;
  Relations before_;
  const std::string from_;
  const std::optional<std::string> to_;
  RelatedNodes unedited_;  // These two are by the new paths.
  RelatedNodes new_;
  bool is_listed_anew_ = false;  // among the coordinates of its new group
};

}  // namespace

Json plan_move(const RelatedNodes& nodes, const std::string& from, const std::string& to) {
  return EditPlanner(nodes, from, to).run();
}

Json plan_deletion(const RelatedNodes& nodes, const std::string& path) {
  return EditPlanner(nodes, path, std::nullopt).run();
}

}  // namespace zarr::core
