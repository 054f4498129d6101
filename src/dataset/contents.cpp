#include "dataset/contents.h"

#include <set>

#include "cf/conventions.h"
#include "cf/references.h"
#include "dataset/lost_steps.h"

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
      if (variable) {
        members.variables[path] = variable;
      } else {
        members.groups[path] = record->attributes;
      }
    } catch (const Error& error) {
      if (!error.is_unreadable()) throw;
      const std::lock_guard lock(mutex);
      members.unreadable.emplace(path, error);
    }
  });
  link_bounds(members.variables);
  return members;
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
    const Shape shape = variable->array().stored_shape();
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const std::string& name = layout->metadata.dimension_names[axis];
      int64_t& length = contents.dimensions[name].length;
      length = measured.insert(name).second ? shape[axis] : std::min(length, shape[axis]);
    }
  }
}

void require_one_length(const Contents& contents, FunctionRef<bool(const std::string&)> grows) {
  std::map<std::string, std::pair<std::string, int64_t>> first;
  for (const auto& [path, variable] : contents.variables) {
    const auto layout = variable->array().layout();
    const Shape shape = variable->array().stored_shape();
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const std::string& name = layout->metadata.dimension_names[axis];
      const int64_t length = shape[axis];
      const auto& [other, other_length] = first.try_emplace(name, variable->name(), length).first->second;
      if (length != other_length && !grows(name))
        throw Error(Kind::corrupt, "the dimension ", quote(name), " has the length ", other_length, " in ",
                    quote(other), " but ", length, " in ", quote(variable->name()));
    }
  }
}

// Coordinates and series have chunks of their own, so they count only where there is nothing else.
void measure_chunks(Dimensions& dimensions, Variable& variable, bool is_data, const Dimensions& recorded) {
  const auto layout = variable.array().layout();
  const Shape chunks = layout->inner_shape().value_or(layout->stored_shape(0));
  const int weight = !is_data ? 1 : chunks.size() == 1 ? 2 : 3;
  for (size_t axis = 0; axis < chunks.size(); ++axis) {
    const std::string& name = layout->metadata.dimension_names[axis];
    Dimension& dimension = dimensions[name];
    if (weight < dimension.found_weight || (weight == 1 && recorded.contains(name))) continue;
    dimension.found_chunk =
        weight > dimension.found_weight || dimension.found_chunk == chunks[axis] ? chunks[axis] : 0;
    dimension.found_weight = weight;
  }
}

void measure_chunks(Contents& contents, const Json& attributes, const Dimensions& recorded) {
  const std::vector<std::string> coordinates = contents.coordinate_names(attributes);
  for (const auto& [path, variable] : contents.variables) {
    const bool is_data = !variable->is_bounds() &&
                         !std::binary_search(coordinates.begin(), coordinates.end(), variable->name());
    measure_chunks(contents.dimensions, *variable, is_data, recorded);
  }
  for (auto& [name, dimension] : contents.dimensions) {
    if (dimension.found_weight == 0)
      dimension.found_chunk = dimension.chunk < 0 ? dimension.length : dimension.chunk;
    if (dimension.found_weight == 3 && dimension.chunk == 0 && !recorded.contains(name))
      dimension.chunk = dimension.found_chunk;
  }
}

// In a store from elsewhere, a subgroup may use the name for a dimension of its own.
std::optional<int64_t> own_length(const Contents& contents, const std::string& group,
                                  const Members& members) {
  for (const auto& [path, variable] : members.variables) {
    const auto axis = variable->axis_of(contents.growing);
    if (!axis) continue;
    const int64_t length = variable->array().stored_shape()[*axis];
    if (path == join_key(group, contents.growing) ||
        (!contents.growing_is_recorded && length != contents.dimensions.at(contents.growing).length))
      return length;
  }
  return std::nullopt;
}

void add_stepped(Contents& contents, const Node& root, const Members& members, const Variables& known) {
  for (const auto& [path, variable] : members.variables) {
    if (const auto axis = variable->axis_of(contents.growing))
      contents.stepped.push_back({variable, *axis, variable->array().stored_shape()[*axis]});
  }
  for (const auto& [path, attributes] : members.groups) {
    if (recorded_dimensions(attributes).contains(contents.growing)) continue;
    const Members below = load_members(root, path, "", known);
    if (const auto length = own_length(contents, path, below)) {
      contents.namesakes[path] = *length;
      continue;
    }
    contents.unreadable.insert(below.unreadable.begin(), below.unreadable.end());
    add_stepped(contents, root, below, known);
  }
}

// In the consolidated metadata; -1 if it is left out.
int64_t shown_length(const MetadataFiles& shown, const Stepped& one) {
  const auto document = shown.find(one.variable->array().snapshot().metadata_key());
  if (document == shown.end()) return -1;
  const Shape shape =
      one.variable->with_error_context([&] { return parse_field(document->second, "shape", parse_shape); });
  return one.axis < shape.size() ? shape[one.axis] : -1;
}

}  // namespace

void link_bounds(const Variables& variables) {
  const auto is_variable = [&](const std::string& path) { return variables.contains(path); };
  std::map<std::string, std::shared_ptr<Variable>> coordinates;  // by the path of their bounds
  for (const auto& [path, variable] : variables) {
    if (const auto bounds =
            resolve_reference(parent_of(path), bounds_name(*variable->attributes()), is_variable))
      coordinates[*bounds] = variable;
  }
  for (const auto& [path, variable] : variables) {
    const auto found = coordinates.find(path);
    // Bounds of bounds might form a ring, whose variables would keep each other alive.
    if (found == coordinates.end() || coordinates.contains(found->second->path())) {
      variable->set_bounded(nullptr);
    } else {
      variable->set_bounded([coordinate = found->second] { return *coordinate->attributes(); });
    }
  }
}

void link_if_bounds(const Node& root, const std::shared_ptr<Variable>& variable) {
  const auto attributes = variable->attributes();
  const Shape shape = variable->shape();
  const bool may_inherit = attributes->find("units") == nullptr ||
                           (variable->holds_times() && attributes->find("calendar") == nullptr);
  if (!may_inherit || shape.empty() || shape.back() != 2 || variable->is_index()) return;
  const std::string group(parent_of(variable->path()));
  // A web server may list nothing.
  unless_refused(
      [&] {
        return load_members(root, group, "", {{variable->path(), variable}});
      },
      Kind::unsupported);
}

std::map<std::string, std::string> growing_from(Hierarchy& hierarchy, std::string group) {
  std::map<std::string, std::string> found;
  for (;; group = std::string(parent_of(group))) {
    const auto record = hierarchy.catalog().find_declared(group);
    if (const std::string name = record ? growing_among(recorded_dimensions(record->attributes)) : "";
        !name.empty())
      found[name] = group;
    if (group.empty()) return found;
  }
}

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

  std::map<std::string, std::string> above;
  if (!group.path().empty()) above = growing_from(group.hierarchy(), std::string(parent_of(group.path())));
  contents.growing =
      !chosen.empty() && contents.dimensions.contains(chosen) ? chosen : growing_among(recorded);
  for (const auto& [name, owner] : above) {
    if (contents.growing.empty() && contents.dimensions.contains(name)) contents.growing = name;
    if (contents.growing == name && !recorded.contains(name)) contents.stepped_above = owner;
  }
  if (contents.growing.empty()) contents.growing = guess_growing(contents, recorded);
  contents.growing_is_recorded =
      contents.stepped_above || (!contents.growing.empty() && contents.growing == growing_among(recorded));
  group.with_error_context([&] {
    require_one_length(
        contents, [&](const std::string& name) { return name == contents.growing || above.contains(name); });
  });
  for (auto& [name, dimension] : contents.dimensions) dimension.grows = name == contents.growing;
  if (contents.growing.empty()) return contents;

  add_stepped(contents, group, members, known);
  contents.steps = contents.stepped.empty() ? 0 : INT64_MAX;
  for (const Stepped& one : contents.stepped) contents.steps = std::min(contents.steps, one.stored_length);
  if (contents.stepped_above) {
    Node owner(group.shared_hierarchy(), *contents.stepped_above, NodeKind::group);
    const int64_t committed = load(owner).steps;
    contents.steps = contents.stepped.empty() ? committed : std::min(contents.steps, committed);
  }
  contents.dimensions[contents.growing].length = contents.steps;
  return contents;
}

const Stepped* Contents::insert(const std::shared_ptr<Variable>& variable) {
  if (parent_of(variable->path()) == path) {
    variables[variable->path()] = variable;
    measure_chunks(dimensions, *variable, true, {});
  }
  const auto axis = growing.empty() ? std::nullopt : variable->axis_of(growing);
  if (!axis) return nullptr;
  stepped.push_back({variable, *axis, variable->array().stored_shape()[*axis]});
  return &stepped.back();
}

void Contents::require_agreement(Store& store) const {
  const auto [shortest, longest] = std::minmax_element(
      stepped.begin(), stepped.end(),
      [](const Stepped& a, const Stepped& b) { return a.stored_length < b.stored_length; });
  if (stepped.empty() || shortest->stored_length == longest->stored_length) return;
  const auto shown = growing_is_recorded ? read_consolidated(store) : nullptr;
  const int64_t least = shortest->stored_length;
  const auto was_shown_longer = [&](const Stepped& one) { return shown_length(*shown, one) > least; };
  if (shown && std::none_of(stepped.begin(), stepped.end(), was_shown_longer)) return;
  const ArraySnapshot array = stored_snapshot(*shortest);
  if (array.with_error_context([&] { return array.read_stored_length(); }) != least) return;
  const auto log = read_log_of_ended_run(store, *this);
  if (log && log->may_have_lost_length(array, least)) return;
  store.fail(Kind::corrupt, path, quote(longest->variable->name()), " has ", longest->stored_length,
             " steps but ", quote(shortest->variable->name()), " has ", shortest->stored_length,
             "; lengthen the short one, or truncate the dataset to erase the steps that only some have");
}

bool Contents::are_steps_published(Store& store) const {
  const auto shown = read_consolidated(store);
  return shown && std::all_of(stepped.begin(), stepped.end(),
                              [&](const Stepped& one) { return shown_length(*shown, one) >= steps; });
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

Amend Contents::publishing(int64_t length) const {
  std::map<std::string, std::optional<size_t>> axes;
  for (const Stepped& one : stepped) {
    // xarray cannot open a group that has such times, but none of them.
    const bool is_left_out = length == 0 && one.variable->needs_cftime();
    axes[one.variable->path()] = is_left_out ? std::nullopt : std::optional(one.axis);
  }
  return with_length(std::move(axes), length);
}

}  // namespace zarr::core
