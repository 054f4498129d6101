#include "dataset/variable_set.h"

#include "tree/record_names.h"

namespace zarr::core {
namespace {

// Empty unless a readable array is there.
std::optional<VariablePart> load_part(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& path) {
  try {
    const auto record =
        is_valid_key(path) || path.empty() ? hierarchy->catalog().find_declared(path) : std::nullopt;
    if (!record || record->kind != NodeKind::array) return std::nullopt;
    return VariablePart::whole(Array(hierarchy, path, *record, Follow::only_its_own).snapshot(),
                               record->attributes);
  } catch (const Error& error) {
    if (!error.is_unreadable()) throw;
    return std::nullopt;
  }
}

}  // namespace

VariablePart VariablePart::whole(ArraySnapshot array, Json attributes) {
  const ArrayMetadata& metadata = array.layout->metadata;
  std::string path = array.path;
  return {std::move(path),
          std::move(array),
          {Shape(metadata.rank()), metadata.shape},
          metadata.dimension_names,
          std::move(attributes)};
}

std::optional<size_t> VariablePart::axis_of(std::string_view dimension) const {
  const auto found = std::find(dimensions.begin(), dimensions.end(), dimension);
  return found == dimensions.end() ? std::nullopt : std::optional<size_t>(found - dimensions.begin());
}

VariablePart VariablePart::slice(size_t axis, int64_t first, int64_t count) const {
  VariablePart part = *this;
  part.window.start[axis] += first;
  part.window.count[axis] = count;
  return part;
}

VariablePart VariablePart::reshaped(const Shape& shape) const {
  VariablePart part = *this;
  part.array.layout = std::make_shared<const Layout>(*array.layout, shape);
  part.window = {Shape(shape.size()), shape};
  return part;
}

int64_t VariablePart::bytes() const {
  return capped(size_of_shape(window.count) * static_cast<long double>(encoding.type().size));
}

std::vector<Reliance> reliances_of(const VariablePart& variable) {
  std::vector<Reliance> reliances;
  for (const std::string& dimension : variable.dimensions) {
    if (!dimension.empty() && !variable.is_index()) reliances.push_back({dimension, true, true, true});
  }
  for (const Reference& reference : references_in(variable.attributes))
    reliances.push_back({reference.name, false, reference.attribute == "coordinates", reference.locates});
  return reliances;
}

VariableSet::VariableSet(std::shared_ptr<Hierarchy> hierarchy, std::string top,
                         std::vector<VariablePart> members)
    : hierarchy_(std::move(hierarchy)), top_(std::move(top)) {
  std::vector<NamedVariable> named;
  named.reserve(members.size());
  for (const VariablePart& member : members)
    named.push_back({member.path, member.attributes, member.dimensions});
  const auto roles = roles_among(named);
  for (VariablePart& member : members) {
    find_encoding(member, roles.at(member.path));
    std::string name(relative_to(member.path, top_));
    members_.emplace(std::move(name), std::move(member));
  }
}

VariableSet VariableSet::load(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& top) {
  std::vector<std::optional<VariablePart>> loaded{load_part(hierarchy, top)};
  if (!loaded[0] && hierarchy->store().traits().can_list) {
    const std::vector<std::string> paths = hierarchy->catalog().descendants(top);
    loaded.resize(paths.size());
    hierarchy->for_each_node(paths.size(), [&](size_t i) { loaded[i] = load_part(hierarchy, paths[i]); });
  }
  std::vector<VariablePart> members;
  for (auto& part : loaded) {
    if (part) members.push_back(std::move(*part));
  }
  return {hierarchy, top, std::move(members)};
}

const VariablePart* VariableSet::find(std::string_view name) const {
  const auto found = members_.find(std::string(name));
  return found == members_.end() ? nullptr : &found->second;
}

std::optional<std::string> VariableSet::name_at(std::string_view path) const {
  return is_within(path, top_) ? std::optional(std::string(relative_to(path, top_))) : std::nullopt;
}

void VariableSet::find_encoding(VariablePart& variable, VariableRole role) {
  const Layout& layout = variable.described_by ? *variable.described_by : *variable.array.layout;
  if (layout.metadata.format == 2 && !variable.path.empty()) {
    const auto [group, is_new] = groups_.try_emplace(std::string(parent_of(variable.path)));
    if (const auto record = is_new ? hierarchy_->catalog().find_declared(group->first) : std::nullopt)
      group->second = record->attributes;
    role.has_default_fill = group->second.get(default_fills_record).find(name_of(variable.path)) != nullptr;
  }
  variable.encoding = Encoding::of(layout.metadata, variable.attributes, role);
  // Format 2 stores often have the fill value 0, which must not hide a label.
  if (variable.is_index() && !variable.encoding.type().is_time()) {
    variable.encoding.packing.missing.clear();
    variable.encoding.invalid.clear();
  }
}

const VariablePart* VariableSet::open(const std::string& path, const VariablePart& user) {
  if (const auto name = name_at(path); name && members_.contains(*name)) return find(*name);
  const auto [place, is_new] = others_.try_emplace(path);
  std::optional<VariablePart>& other = place->second;
  if (is_new) other = load_part(hierarchy_, path);
  if (!other) return nullptr;
  if (!is_new) return &*other;
  const NamedVariable both[] = {{user.path, user.attributes, user.dimensions},
                                {path, other->attributes, other->dimensions}};
  find_encoding(*other, roles_among(both).at(path));
  // What cuts the user also cuts what it relies on.
  for (size_t axis = 0; axis < other->dimensions.size() && user.array.io == &hierarchy_->chunks(); ++axis) {
    const auto shared =
        other->dimensions[axis].empty() ? std::nullopt : user.axis_of(other->dimensions[axis]);
    if (!shared || user.added_axis || user.array.layout->metadata.shape[*shared] != other->window.count[axis])
      continue;
    other->window.start[axis] = user.window.start[*shared];
    other->window.count[axis] = user.window.count[*shared];
  }
  return &*other;
}

const VariablePart* VariableSet::follow(std::string_view path, const VariablePart& user,
                                        const Reliance& reliance) {
  const VariablePart* found = nullptr;
  const auto is_meant = [&](const std::string& candidate) {
    found = open(candidate, user);
    return found != nullptr && (!reliance.is_dimension || found->is_index());
  };
  return resolve_reference(parent_of(path), reliance.name, is_meant) ? found : nullptr;
}

}  // namespace zarr::core
