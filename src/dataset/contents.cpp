#include "dataset/contents.h"

#include <set>

#include "dataset/conventions.h"

namespace zarr::core {
namespace {

struct Members {
  Variables variables;
  std::map<std::string, Error> unreadable;
  std::map<std::string, Json> groups;  // with their attributes
};

std::shared_ptr<Variable> open_variable(const Node& group, const std::string& path, NodeRecord record,
                                        const Variables& known) {
  auto fresh = std::make_shared<Variable>(group.shared_hierarchy(), path, record);
  const auto old = known.find(path);
  if (old == known.end()) return fresh;
  old->second->array().assume(std::nullopt);
  old->second->array().adopt(std::move(record));
  return old->second;
}

Members load_members(const Node& root, const std::string& group, const std::string& expected,
                     const Variables& known) {
  Hierarchy& hierarchy = root.hierarchy();
  std::vector<std::string> names = hierarchy.catalog_for_listing().members(group);
  // Consolidated metadata may leave out a time without steps.
  if (!expected.empty() && std::find(names.begin(), names.end(), expected) == names.end())
    names.push_back(expected);
  const Catalog catalog = hierarchy.catalog();
  Members members;
  Mutex mutex;
  hierarchy.for_each_node(names.size(), [&](size_t i) {
    const std::string path = join_key(group, names[i]);
    try {
      auto record = catalog.find(path);
      if (!record) return;
      const auto variable =
          record->kind == NodeKind::array ? open_variable(root, path, std::move(*record), known) : nullptr;
      // Without dimension names an array is no part of the dataset.
      if (variable && variable->axis_of("")) return;
      const std::lock_guard lock(mutex);
      variable ? void(members.variables[path] = variable) : void(members.groups[path] = record->attributes);
    } catch (const Error& error) {
      if (!error.is_unreadable()) throw;
      const std::lock_guard lock(mutex);
      members.unreadable.emplace(path, error);
    }
  });
  for (const auto& [path, variable] : members.variables) {
    const auto bounds = members.variables.find(join_key(group, bounds_name(*variable->attributes())));
    if (bounds != members.variables.end()) bounds->second->set_bounded(variable->attributes());
  }
  return members;
}

// The growing dimensions of the groups above, each with its group.
std::map<std::string, std::string> growing_above(const Node& group) {
  std::map<std::string, std::string> found;
  for (std::string above = group.path(); !above.empty();) {
    above = std::string(parent_of(above));
    const auto record = group.hierarchy().catalog().find_declared(above);
    if (const std::string name = record ? growing_among(recorded_dimensions(record->attributes)) : "";
        !name.empty())
      found[name] = above;
  }
  return found;
}

// Other writers do not record it.
std::string guess_growing(const Contents& contents, const Dimensions& recorded) {
  std::vector<std::string> times;
  for (const auto& [path, variable] : contents.variables) {
    if (variable->is_index() && variable->holds_times() && !recorded.contains(variable->name()))
      times.emplace_back(variable->name());
  }
  if (times.size() == 1) return times[0];
  return contents.dimensions.contains("time") && !recorded.contains("time") ? "time" : "";
}

void measure_lengths(Contents& contents) {
  std::set<std::string> measured;
  for (const auto& [path, variable] : contents.variables) {
    const auto layout = variable->array().layout();
    for (size_t axis = 0; axis < layout->metadata.rank(); ++axis) {
      const std::string& name = layout->metadata.dimension_names[axis];
      int64_t& length = contents.dimensions[name].length;
      length = measured.insert(name).second ? layout->metadata.shape[axis]
                                            : std::min(length, layout->metadata.shape[axis]);
    }
  }
}

void require_one_length(const Contents& contents, FunctionRef<bool(const std::string&)> grows) {
  std::map<std::string, std::pair<std::string, int64_t>> first;
  for (const auto& [path, variable] : contents.variables) {
    const auto layout = variable->array().layout();
    for (size_t axis = 0; axis < layout->metadata.rank(); ++axis) {
      const std::string& name = layout->metadata.dimension_names[axis];
      const int64_t length = layout->metadata.shape[axis];
      const auto& [other, other_length] = first.try_emplace(name, variable->name(), length).first->second;
      if (length != other_length && !grows(name))
        throw Error(Kind::corrupt, "the dimension ", quote(name), " has the length ", other_length, " in ",
                    quote(other), " but ", length, " in ", quote(variable->name()));
    }
  }
}

// Coordinates and series have chunks of their own, so they count only where there is nothing else.
void measure_chunks(Contents& contents, const Json& attributes, const Dimensions& recorded) {
  const std::vector<std::string> coordinates = contents.coordinate_names(attributes);
  std::map<std::string, int> best_weight;
  for (const auto& [path, variable] : contents.variables) {
    const auto layout = variable->array().layout();
    const Shape chunks = layout->inner_shape().value_or(layout->stored_shape(0));
    const bool is_data = !variable->is_bounds() &&
                         !std::binary_search(coordinates.begin(), coordinates.end(), variable->name());
    const int weight = !is_data ? 1 : chunks.size() == 1 ? 2 : 3;
    for (size_t axis = 0; axis < chunks.size(); ++axis) {
      const std::string& name = layout->metadata.dimension_names[axis];
      Dimension& dimension = contents.dimensions[name];
      int& best = best_weight[name];
      if (weight < best || (weight == 1 && recorded.contains(name))) continue;
      dimension.found_chunk = weight > best || dimension.found_chunk == chunks[axis] ? chunks[axis] : 0;
      best = weight;
    }
  }
  for (auto& [name, dimension] : contents.dimensions) {
    if (best_weight[name] == 0)
      dimension.found_chunk = dimension.chunk < 0 ? dimension.length : dimension.chunk;
    if (best_weight[name] == 3 && dimension.chunk == 0 && !recorded.contains(name))
      dimension.chunk = dimension.found_chunk;
  }
}

void add_stepped(Contents& contents, const Node& root, const Members& members, bool is_own,
                 const Variables& known) {
  for (const auto& [path, variable] : members.variables) {
    const auto axis = variable->axis_of(contents.growing);
    if (!axis) continue;
    const int64_t length = variable->shape()[*axis];
    // In a store from elsewhere, a subgroup may use the name for a dimension of its own.
    if (is_own || contents.growing_is_recorded || length == contents.dimensions[contents.growing].length)
      contents.stepped.push_back({variable, *axis, length});
  }
  for (const auto& [path, attributes] : members.groups) {
    if (recorded_dimensions(attributes).contains(contents.growing)) continue;
    const Members below = load_members(root, path, "", known);
    if (below.variables.contains(join_key(path, contents.growing))) continue;
    contents.unreadable.insert(below.unreadable.begin(), below.unreadable.end());
    add_stepped(contents, root, below, false, known);
  }
}

}  // namespace

Contents Contents::load(Node& group, std::string_view chosen, const Variables& known) {
  const auto attributes = group.attributes();
  const Dimensions recorded = recorded_dimensions(*attributes);
  const Members members = load_members(group, group.path(), growing_among(recorded), known);
  Contents contents;
  contents.path = group.path();
  contents.variables = members.variables;
  contents.unreadable = members.unreadable;
  contents.dimensions = recorded;
  measure_lengths(contents);
  measure_chunks(contents, *attributes, recorded);

  const auto above = growing_above(group);
  contents.growing =
      !chosen.empty() && contents.dimensions.contains(chosen) ? chosen : growing_among(recorded);
  for (const auto& [name, owner] : above) {
    if (contents.growing.empty() && contents.dimensions.contains(name)) contents.growing = name;
    if (contents.growing == name && !recorded.contains(name)) contents.stepped_above = owner;
  }
  if (contents.growing.empty()) contents.growing = guess_growing(contents, recorded);
  contents.growing_is_recorded =
      contents.stepped_above || (!contents.growing.empty() && contents.growing == growing_among(recorded));
  group.at([&] {
    require_one_length(
        contents, [&](const std::string& name) { return name == contents.growing || above.contains(name); });
  });
  for (auto& [name, dimension] : contents.dimensions) dimension.grows = name == contents.growing;
  if (contents.growing.empty()) return contents;

  add_stepped(contents, group, members, true, known);
  contents.steps = contents.stepped.empty() ? 0 : INT64_MAX;
  for (const Stepped& one : contents.stepped) contents.steps = std::min(contents.steps, one.stored_length);
  contents.dimensions[contents.growing].length = contents.steps;
  return contents;
}

bool Contents::is_torn() const {
  return std::any_of(stepped.begin(), stepped.end(),
                     [&](const Stepped& one) { return one.stored_length != steps; });
}

std::vector<std::string> Contents::dimension_names() const {
  std::vector<std::string> names;
  for (const auto& dimension : dimensions) names.push_back(dimension.first);
  return names;
}

std::vector<std::string> Contents::coordinate_names(const Json& group_attributes) const {
  std::set<std::string> names;
  const auto add = [&](const Json& attributes) {
    for (const std::string& name : listed_coordinates(attributes)) {
      if (variables.contains(join_key(path, name))) names.insert(name);
    }
  };
  add(group_attributes);
  for (const auto& [key, variable] : variables) {
    if (variable->is_index()) names.emplace(variable->name());
    add(*variable->attributes());
  }
  return {names.begin(), names.end()};
}

Amend Contents::showing(int64_t length) const {
  std::map<std::string, std::optional<size_t>> axes;
  for (const Stepped& one : stepped) {
    bool is_left_out = false;
    try {
      // xarray cannot open a group that has such times, but none of them.
      is_left_out = length == 0 && one.variable->holds_times() && one.variable->time_code().needs_cftime();
    } catch (const Error&) {
      is_left_out = false;  // units that we cannot read are shown as they are
    }
    axes[one.variable->path()] = is_left_out ? std::nullopt : std::optional(one.axis);
  }
  return [axes, length](const std::string& node, Json& document) {
    const auto found = axes.find(node);
    if (found == axes.end() || !found->second) return found == axes.end();
    Shape shape = parse_field(document, "shape", parse_shape);
    if (*found->second < shape.size()) shape[*found->second] = length;
    document.set("shape", Json::list_of(shape));
    return true;
  };
}

}  // namespace zarr::core
