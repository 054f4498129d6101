#include "copy/cuts.h"

#include <set>

#include "cf/dimension_link.h"
#include "copy/committed.h"
#include "dataset/relations.h"

namespace zarr::core {
namespace {

constexpr std::string_view position_advice = "choose by position with --index, --slice or --region";

using SharedVariable = std::shared_ptr<Variable>;

// Null for a group, for nothing, and for a path that no node can have.
SharedVariable variable_if_any(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path) {
  if (unless_refused([&] { return normal_path(path); }) != path) return nullptr;
  auto record = hierarchy->catalog().find_declared(path);
  if (!record || record->kind != NodeKind::array) return nullptr;
  return std::make_shared<Variable>(hierarchy, path, std::move(*record), Follow::all);
}

// The dimension for whose positions an array has a label each, or "".
std::string labelled_dimension(Variable& variable) {
  const auto layout = variable.array().layout();
  const ArrayMetadata& array = layout->metadata;
  const bool holds_numbers = array.type.is_integer() || array.type.is_real() || array.type.is_time();
  return holds_text_labels(array) || (array.rank() == 1 && holds_numbers) ? array.dimension_names[0] : "";
}

// For two coordinates of one dimension, such as the latitudes and the longitudes of stations.
DimensionCut common_part(DimensionCut one, DimensionCut other) {
  if (!other.turns.empty()) std::swap(one, other);
  const std::set<int64_t> wanted(other.positions.begin(), other.positions.end());
  DimensionCut both{{{}, {}, one.is_single || other.is_single}, one.coordinate, one.turned};
  for (size_t i = 0; i < one.positions.size(); ++i) {
    if (!wanted.contains(one.positions[i])) continue;
    both.positions.push_back(one.positions[i]);
    if (!one.turns.empty()) both.turns.push_back(one.turns[i]);
  }
  return both;
}

class CutFinder {
 public:
  CutFinder(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& top,
            std::span<const ArrayToCut> arrays)
      : hierarchy_(hierarchy), top_(top) {
    for (const ArrayToCut& array : arrays) {
      Members& members = groups_[std::string(parent_of(array.path))];
      members.arrays.push_back(&array);
      for (const std::string& name : array.dimensions) {
        if (!name.empty()) members.dimensions.insert(name);
      }
    }
  }

  void add(const std::string& name, const std::string& text) {
    std::map<std::string, std::shared_ptr<const DimensionCut>> by_coordinate;
    for (const auto& [group, members] : groups_) {
      const SharedVariable coordinate = members.dimensions.contains(name)
                                            ? labels_of_dimension(group, members, name, text)
                                            : find_named_array(hierarchy_, group, name);
      const std::string dimension = coordinate ? labelled_dimension(*coordinate) : "";
      if (coordinate && dimension.empty()) unfit_ = coordinate;
      if (!members.dimensions.contains(dimension)) continue;
      require_no_elements(members, dimension);
      const int64_t length = count_labels(*coordinate, members, dimension);
      auto& found = by_coordinate[concat(length, ' ', coordinate->path())];
      if (!found) found = search(coordinate, length, text);
      auto& cut = cuts[group][dimension];
      cut = cut ? std::make_shared<DimensionCut>(common_part(*cut, *found)) : found;
      if (cut->positions.empty())
        refuse(top_, "no position of ", quote(dimension), " has all the labels that were selected");
    }
    if (by_coordinate.empty()) refuse_name(name);
    unfit_ = nullptr;
  }

  Cuts cuts;

 private:
  struct Members {
    std::vector<const ArrayToCut*> arrays;
    std::set<std::string> dimensions;
  };

  // Selecting a station would leave the values of all the others in a ragged array.
  void require_no_elements(const Members& members, const std::string& dimension) const {
    for (const ArrayToCut* array : members.arrays) {
      const auto link = dimension_link(array->attributes, array->dimensions);
      if (link && dimension != link->elements && link->counts(dimension) &&
          members.dimensions.contains(link->elements))
        refuse(top_, link_text(name_of(array->path), *link), ", which a selection cannot follow");
    }
  }

  // Stations are often numbered, or have no coordinate of the dimension's name, and their names in another.
  SharedVariable labels_of_dimension(const std::string& group, const Members& members,
                                     const std::string& dimension, const std::string& text) const {
    SharedVariable index = find_index_coordinate(hierarchy_, group, dimension);
    const bool may_be_number = text.find_first_of("0123456789+-.") == 0;
    if (index && (may_be_number || index->type().is_text() || index->attributes()->find("units") != nullptr))
      return index;
    const std::vector<SharedVariable> names = text_coordinates(group, members, dimension);
    if (names.size() == 1) return names[0];
    if (names.empty() && index) return index;
    if (names.empty())
      refuse(join_key(group, dimension), "this dimension has no coordinate with labels; ", position_advice);
    std::vector<std::string> choices;
    choices.reserve(names.size());
    for (const SharedVariable& one : names) choices.push_back(quote(one->name()));
    refuse(join_key(group, dimension), "several coordinates name its positions; select by one of ",
           join(choices, ", "));
  }

  // Those that CF marks as identifiers, or else those that are listed as coordinates.
  std::vector<SharedVariable> text_coordinates(const std::string& group, const Members& members,
                                               const std::string& dimension) const {
    std::set<std::string> listed;
    const auto note_listed = [&](const Json& attributes) {
      for (const Reference& reference : references_in(attributes)) {
        if (reference.attribute == "coordinates") listed.insert(reference.name);
      }
    };
    for (const ArrayToCut* array : members.arrays) note_listed(array->attributes);
    if (const auto record = hierarchy_->catalog().find(group)) note_listed(record->attributes);
    std::set<std::string> paths;
    std::vector<SharedVariable> identifiers;
    const auto holds_names = [&](const SharedVariable& variable) {
      return variable && variable->type().is_text() && labelled_dimension(*variable) == dimension;
    };
    for (const SharedVariable& variable : readable_arrays_in(hierarchy_, group)) {
      note_listed(*variable->attributes());
      if (holds_names(variable) && variable->attributes()->find("cf_role") != nullptr)
        identifiers.push_back(variable);
    }
    if (!identifiers.empty()) return identifiers;
    for (const std::string& name : listed) {
      const SharedVariable variable = find_named_array(hierarchy_, group, name);
      if (holds_names(variable) && paths.insert(variable->path()).second) identifiers.push_back(variable);
    }
    return identifiers;
  }

  // Only the steps that are committed have labels. Any other length means that the labels are not theirs.
  int64_t count_labels(Variable& coordinate, const Members& members, const std::string& dimension) {
    const std::string group(parent_of(coordinate.path()));
    const auto [committed, is_new] = committed_.try_emplace(group);
    if (const auto record = is_new ? hierarchy_->catalog().find_declared(group) : std::nullopt)
      committed->second.add(hierarchy_, group, *record);
    const auto member = committed->second.members.find(coordinate.path());
    const auto growth = member != committed->second.members.end() ? member->second.growth : std::nullopt;
    int64_t length = std::min(coordinate.shape()[0], growth ? growth->committed : INT64_MAX);
    for (const ArrayToCut* array : members.arrays) {
      for (size_t axis = 0; axis < array->shape.size(); ++axis) {
        if (array->dimensions[axis] != dimension) continue;
        if (!committed->second.members.contains(array->path) && array->shape[axis] != length)
          refuse(array->path, "it has ", array->shape[axis], " positions along ", quote(dimension), ", but ",
                 quote(coordinate.path()), " has ", length, " labels; ", position_advice);
        length = std::min(length, array->shape[axis]);
      }
    }
    return length;
  }

  std::shared_ptr<const DimensionCut> search(const SharedVariable& coordinate, int64_t length,
                                             const std::string& text) const {
    DimensionCut cut{search_labels(coordinate, length, text), coordinate->path()};
    if (!cut.turns.empty()) {
      cut.turned.push_back(cut.coordinate);
      for (const Reference& reference : references_in(*coordinate->attributes())) {
        if (reference.attribute != "bounds") continue;
        if (const auto bounds = find_named_array(hierarchy_, parent_of(cut.coordinate), reference.name))
          cut.turned.push_back(bounds->path());
      }
    }
    return std::make_shared<const DimensionCut>(std::move(cut));
  }

  [[noreturn]] void refuse_name(const std::string& name) const {
    if (unfit_)
      refuse(unfit_->path(), "only a coordinate with one dimension can be selected by, and it has ",
             unfit_->shape().size(), "; ", position_advice);
    std::set<std::string> all;
    for (const auto& [group, members] : groups_)
      all.insert(members.dimensions.begin(), members.dimensions.end());
    const std::vector<std::string> known(all.begin(), all.end());
    refuse(top_, "there is no dimension ", quote(name),
           known.empty() ? concat("; the axes have no names, so ", position_advice) : suggest(name, known));
  }

  template <class... Parts>
  [[noreturn]] void refuse(std::string_view path, const Parts&... cause) const {
    hierarchy_->store().fail(Kind::invalid_argument, path, cause...);
  }

  const std::shared_ptr<Hierarchy>& hierarchy_;
  const std::string& top_;
  std::map<std::string, Members> groups_;
  std::map<std::string, Committed> committed_;  // by group
  SharedVariable unfit_;                        // it has the name that is sought, but no labels
};

// With paths from `root`. A coordinate above that has none.
Cuts seen_from(const std::string& root, const Cuts& cuts) {
  const auto inner_path = [&](const std::string& path) {
    return std::string(is_within(path, root) ? relative_to(path, root) : "");
  };
  Cuts seen;
  for (const auto& [group, cut] : cuts) {
    for (const auto& [dimension, outer] : cut) {
      DimensionCut inner{*outer, inner_path(outer->coordinate)};
      for (const std::string& path : outer->turned) {
        if (is_within(path, root)) inner.turned.push_back(inner_path(path));
      }
      seen[inner_path(group)][dimension] = std::make_shared<const DimensionCut>(std::move(inner));
    }
  }
  return seen;
}

}  // namespace

Cuts find_cuts(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& top, const TypedLabels& labels,
               std::span<const ArrayToCut> arrays) {
  // A store such as "run.zarr/day" may have its labels in the groups above it.
  const NodeInHierarchy whole = in_whole_hierarchy(hierarchy, "");
  std::vector<ArrayToCut> placed(arrays.begin(), arrays.end());
  for (ArrayToCut& array : placed) array.path = join_key(whole.path, array.path);
  const std::string whole_top = join_key(whole.path, top);
  CutFinder finder(whole.hierarchy, whole_top, placed);
  for (const auto& [name, text] : labels) finder.add(name, text);
  return whole.path.empty() ? std::move(finder.cuts) : seen_from(whole.path, finder.cuts);
}

Cut cut_of(const Cuts& cuts, const ArraySnapshot& array) {
  const auto found = cuts.find(parent_of(array.path));
  Cut cut = found != cuts.end() ? found->second : Cut();
  const auto& names = array.layout->metadata.dimension_names;
  std::erase_if(cut, [&](const auto& one) { return std::count(names.begin(), names.end(), one.first) == 0; });
  return cut;
}

Cut find_cut(Array& array, const TypedLabels& labels) {
  if (labels.empty()) return {};
  const ArraySnapshot snapshot = array.snapshot();
  const ArrayMetadata& metadata = snapshot.layout->metadata;
  const ArrayToCut only{array.path(), *array.attributes(), metadata.dimension_names, metadata.shape};
  return cut_of(find_cuts(array.shared_hierarchy(), array.path(), labels, {&only, 1}), snapshot);
}

Cut rearranging_part(Cut cut, const std::string& array_path) {
  std::erase_if(cut, [&](const auto& one) {
    return one.second->is_contiguous() && !is_turned(*one.second, array_path);
  });
  return cut;
}

bool is_turned(const DimensionCut& cut, const std::string& array_path) {
  return std::find(cut.turned.begin(), cut.turned.end(), array_path) != cut.turned.end();
}

void erase_stale_ranges(const Cut& cut, const std::string& array_path, Json& attributes) {
  for (const auto& [dimension, one] : cut) {
    if (!is_turned(*one, array_path)) continue;
    for (const char* name : {"valid_range", "valid_min", "valid_max", "actual_range"}) attributes.erase(name);
  }
}

std::shared_ptr<Variable> find_named_array(const std::shared_ptr<Hierarchy>& hierarchy,
                                           std::string_view group, std::string_view name) {
  SharedVariable found;
  resolve_reference(group, name, [&](const std::string& path) {
    found = variable_if_any(hierarchy, path);
    return found != nullptr;
  });
  return found;
}

std::shared_ptr<Variable> find_index_coordinate(const std::shared_ptr<Hierarchy>& hierarchy,
                                                std::string_view group, const std::string& dimension) {
  SharedVariable found;
  const auto path = resolve_reference(group, dimension, [&](const std::string& candidate) {
    found = variable_if_any(hierarchy, candidate);
    return found && labelled_dimension(*found) == dimension;
  });
  return path ? found : nullptr;
}

std::vector<std::shared_ptr<Variable>> readable_arrays_in(const std::shared_ptr<Hierarchy>& hierarchy,
                                                          const std::string& group) {
  const auto names = unless_refused([&] {
                       return hierarchy->catalog_for_listing().members(group);
                     }).value_or(std::vector<std::string>());
  std::vector<SharedVariable> arrays;
  for (const std::string& name : names) {
    const auto array = unless_refused([&] { return variable_if_any(hierarchy, join_key(group, name)); });
    if (array && *array) arrays.push_back(*array);
  }
  return arrays;
}

}  // namespace zarr::core
