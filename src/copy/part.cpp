#include "copy/part.h"

#include <set>

#include "dataset/lost_steps.h"
#include "store/claim.h"
#include "tree/read.h"

namespace zarr::core {
namespace {

constexpr size_t compared_bytes = size_t{4} << 20;

struct OldNode {
  std::optional<NodeRecord> record;  // empty if it is damaged
  std::optional<ArrayMetadata> array;
};
using OldNodes = std::map<std::string, OldNode>;  // by their paths in the store

OldNodes load_old_nodes(Store& store, const std::vector<std::string>& paths) {
  std::vector<OldNode> loaded(paths.size());
  store.for_each(paths.size(), [&](size_t i) {
    try {
      auto record = Catalog(store).find(paths[i]);
      if (record && record->kind == NodeKind::array)
        loaded[i].array = parse_array(record->document, record->attributes);
      loaded[i].record = std::move(record);
    } catch (const Error& error) {
      if (!error.is_unreadable()) throw;
    }
  });
  OldNodes nodes;
  for (size_t i = 0; i < paths.size(); ++i) nodes[paths[i]] = std::move(loaded[i]);
  return nodes;
}

std::optional<int64_t> length_along(const std::optional<ArrayMetadata>& array, const std::string& dimension) {
  for (size_t axis = 0; array && axis < array->rank(); ++axis) {
    if (array->dimension_names[axis] == dimension) return array->shape[axis];
  }
  return std::nullopt;
}

// The arrays that stay, by dimension and then by group and length.
using Lengths = std::map<std::string, std::map<std::pair<std::string, int64_t>, std::string>>;

void add_lengths(const std::string& path, const OldNode& node, Lengths& lengths) {
  for (size_t axis = 0; node.array && axis < node.array->rank(); ++axis) {
    if (const std::string& dimension = node.array->dimension_names[axis]; !dimension.empty())
      lengths[dimension].try_emplace({std::string(parent_of(path)), node.array->shape[axis]}, path);
  }
}

// Arrays that had different lengths before, as the levels of an image do, need not agree now.
void require_lengths(const Store& store, const std::string& path, const ArrayMetadata& array,
                     const std::optional<ArrayMetadata>& old, const Lengths& kept) {
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    const auto users = kept.find(array.dimension_names[axis]);
    if (users == kept.end()) continue;
    const auto before = length_along(old, users->first);
    for (const auto& [place, other] : users->second) {
      const auto& [group, length] = place;
      const bool shares_it = is_within(group, parent_of(path)) || is_within(parent_of(path), group);
      if (!shares_it || before.value_or(length) != length ||
          users->second.contains({group, array.shape[axis]}))
        continue;
      store.fail(Kind::exists, path, "its dimension ", quote(users->first), " would have the length ",
                 array.shape[axis], ", but has ", length, " in ", quote(other),
                 ", which stays; choose a region, or replace that too");
    }
  }
}

// Numbers of different types are compared as reals.
std::vector<std::string> read_comparable(const ArraySnapshot& array, const Box& box, bool as_reals) {
  const Layout& layout = *array.layout;
  const auto read_into = [&](Destination& destination) {
    const auto bound = array.with_error_context([&] {
      return destination.bind(layout.metadata.type, Query::box(box.start, box.count), layout.bounds());
    });
    array.io->read(array, bound.selection, bound.memory, {});
  };
  if (layout.metadata.type.is_text()) {
    StringDestination strings;
    read_into(strings);
    return strings.strings().split();
  }
  std::vector<Byte> bytes(byte_count(box.count, as_reals ? sizeof(double) : layout.metadata.type.size));
  BufferDestination buffer(as_reals ? std::optional(Type::float64) : std::nullopt, bytes);
  read_into(buffer);
  return {std::string(as_text(bytes))};
}

bool has_same_values(const ArraySnapshot& source, const Shape& offset, const ArraySnapshot& there) {
  const DataType& type = source.layout->metadata.type;
  const ArrayMetadata& old = there.layout->metadata;
  const auto is_number = [](const DataType& one) { return one.is_real() || one.is_integer(); };
  const bool as_reals = type != old.type && is_number(type) && is_number(old.type);
  if (type != old.type && !as_reals && !(type.is_text() && old.type.is_text())) return false;
  if (size_of_shape(old.shape) == 0) return true;
  Shape slab = old.shape;
  auto room = static_cast<int64_t>(compared_bytes / std::max(type.size, sizeof(double)));
  for (size_t axis = slab.size(); axis-- > 0; room /= slab[axis])
    slab[axis] = std::clamp<int64_t>(room, 1, slab[axis]);
  const Tiling slabs{Grid::regular(slab), {Shape(slab.size()), old.shape}};
  bool is_same = true;
  visit_box(slabs.all_chunks(), [&](const Shape& index) {
    const Box box = slabs.box_of(index);
    is_same = is_same && read_comparable(source, {moved_by(box.start, offset), box.count}, as_reals) ==
                             read_comparable(there, box, as_reals);
  });
  return is_same;
}

// The name of one that gives the values another meaning, or "".
std::string differing_attribute(const Json& ours, const Json& theirs) {
  std::vector<std::string> names{"units", "calendar", "scale_factor", "add_offset"};
  // A grid mapping says all in its attributes.
  for (const Json* attributes : {&ours, &theirs}) {
    if (attributes->find("grid_mapping_name") == nullptr && attributes->find("crs_wkt") == nullptr) continue;
    for (const auto& attribute : attributes->object()) {
      if (!attribute.first.starts_with('_')) names.push_back(attribute.first);
    }
  }
  for (const std::string& name : names) {
    const Json& one = ours.get(name);
    const Json& other = theirs.get(name);
    const auto is_usual_calendar = [&](const Json& value) {
      return name == "calendar" && (value.is_null() || value == "standard" || value == "gregorian");
    };
    const bool is_same = one.is_number() && other.is_number()
                             ? one.real() == other.real()
                             : one == other || (is_usual_calendar(one) && is_usual_calendar(other));
    if (!is_same) return name;
  }
  return "";
}

bool is_named(const CopyRequest& request, std::string_view name) {
  return std::any_of(request.variables.begin(), request.variables.end(),
                     [&](const std::string& variable) { return is_within(name, variable); });
}

class PartPlanner {
 public:
  PartPlanner(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
              const std::shared_ptr<Hierarchy>& target)
      : request_(request),
        nodes_(nodes),
        target_(target),
        store_(target->store()),
        top_(request.target_path) {}

  std::vector<bool> run() && {
    const auto top = Catalog(store_).find_declared(top_);
    if (top && top->kind == NodeKind::array) refuse_kind(top_, *top);
    old_ = load_old_nodes(store_, Catalog(store_).descendants(top_));
    if (top) old_[top_].record = top;
    find_used();
    std::vector<bool> kept(nodes_.size());
    for (size_t i = 0; i < nodes_.size(); ++i) kept[i] = keeps(nodes_[i]);
    return kept;
  }

 private:
  // Finds the arrays that stay, and the coordinates that they use, also through other coordinates.
  void find_used() {
    std::set<std::string> copied;
    for (const CopiedNode& node : nodes_) copied.insert(join_key(top_, node.name));
    const auto may_stay = [&](const std::string& path) {
      return !is_named(request_, relative_to(path, top_));
    };
    std::vector<std::string> pending;
    for (const auto& [path, node] : old_) {
      if (node.array && may_stay(path) && !copied.contains(path)) pending.push_back(path);
    }
    const bool keeps_arrays = !pending.empty();
    for (const auto& [path, node] : old_) {
      if (keeps_arrays && !node.array && may_stay(path)) pending.push_back(path);
    }
    const auto is_array = [&](const std::string& name) {
      const auto found = old_.find(join_key(top_, name));
      return found != old_.end() && found->second.array;
    };
    for (size_t next = 0; next < pending.size(); ++next) {
      const std::string path = pending[next];
      const OldNode& node = old_.at(path);
      if (!node.record) continue;
      add_lengths(path, node, lengths_);
      for (const std::string& name : coordinates_used_by(relative_to(path, top_), node.record->attributes,
                                                         node.array ? &*node.array : nullptr, is_array)) {
        const std::string used = join_key(top_, name);
        if (copied.contains(used) && may_stay(used) && users_.try_emplace(used, path).second)
          pending.push_back(used);
      }
    }
  }

  bool keeps(const CopiedNode& node) const {
    const std::string path = join_key(top_, node.name);
    const auto found = old_.find(path);
    const OldNode old = found != old_.end() ? found->second : OldNode();
    const bool is_chosen = is_named(request_, node.name);
    if (!is_chosen && old.record &&
        (old.record->kind != node.record.kind || old.record->format != node.record.format))
      refuse_kind(path, *old.record);
    if (!node.array || !node.source) {
      if (is_chosen) return false;
      // A group whose metadata is damaged is not overwritten unasked.
      return Catalog(store_).find_declared(path).has_value();
    }
    const ArrayMetadata& array = node.array->layout->metadata;
    require_lengths(store_, path, array, old.array, lengths_);
    const auto user = users_.find(path);
    if (user == users_.end() || !old.record) return false;
    const ArraySnapshot there = Array(target_, path, *old.record, Follow::only_its_own).snapshot();
    const std::string attribute = differing_attribute(node.record.attributes, old.record->attributes);
    if (attribute.empty() && there.layout->metadata.shape == array.shape &&
        has_same_values(*node.source, node.array->offset, there))
      return true;
    store_.fail(Kind::exists, path, "this coordinate would come along with ",
                attribute.empty() ? "other values" : concat("another attribute ", quote(attribute)), ", but ",
                quote(user->second), " uses it and stays; name it among the variables to replace it anyway");
  }

  [[noreturn]] void refuse_kind(const std::string& path, const NodeRecord& there) const {
    store_.fail(Kind::exists, path, there.kind == NodeKind::array ? "an array" : "a group", " of format ",
                there.format, " is here, which does not suit the copy and is not among its variables");
  }

  const CopyRequest& request_;
  const std::vector<CopiedNode>& nodes_;
  const std::shared_ptr<Hierarchy>& target_;
  Store& store_;
  const std::string& top_;
  OldNodes old_;
  Lengths lengths_;
  std::map<std::string, std::string> users_;  // of the coordinates that come along
};

}  // namespace

std::vector<bool> find_kept_nodes(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
                                  const std::shared_ptr<Hierarchy>& target) {
  return PartPlanner(request, nodes, target).run();
}

std::vector<std::string> replaced_paths(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
                                        const std::vector<bool>& kept) {
  std::vector<std::string> paths;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const std::string& name = nodes[i].name;
    if (!kept[i] && (nodes[i].array || is_named(request, name)) && !is_named(request, parent_of(name)))
      paths.push_back(join_key(request.target_path, name));
  }
  return paths;
}

void require_lengths_of_group(Store& store, const std::string& path, const ArrayMetadata& array) {
  const std::optional<ArrayMetadata> old = load_old_nodes(store, {path}).at(path).array;
  if (!old || (old->shape == array.shape && old->dimension_names == array.dimension_names)) return;
  Lengths lengths;
  for (const auto& [other, node] :
       load_old_nodes(store, Catalog(store).descendants(std::string(parent_of(path))))) {
    if (other != path) add_lengths(other, node, lengths);
  }
  require_lengths(store, path, array, old, lengths);
}

void withdraw_from_runs(const std::shared_ptr<Hierarchy>& target, std::span<const std::string> paths) {
  Store& store = target->store();
  std::set<std::string> groups;
  for (std::string_view above : paths) {
    while (!above.empty()) groups.emplace(above = parent_of(above));
  }
  // Only a folder shows whether a writer lives, and has a log of steps.
  for (const std::string& path : store.traits().is_folder ? groups : std::set<std::string>()) {
    try {
      const auto record = Catalog(store).find_declared(path);
      if (!record || growing_among(recorded_dimensions(record->attributes)).empty()) continue;
      Node group(target, path, NodeKind::group);
      const Contents contents = Contents::load(group);
      for (const Stepped& one : contents.stepped) {
        const std::string& array = one.variable->path();
        if (std::none_of(paths.begin(), paths.end(), [&](const auto& top) { return is_within(array, top); }))
          continue;
        const std::string home = home_of(contents);
        Claim::require_no_other_holder(store, home);
        StepLog::forget(store, path, home, array);
      }
    } catch (const Error& error) {
      if (!error.is_unreadable()) throw;  // The copy may be meant to mend the dataset.
    }
  }
  for (const std::string& path : paths) Claim::clear_away(store, path);
}

void record_new_lengths(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
                        const std::vector<bool>& kept, const std::shared_ptr<Hierarchy>& target) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!kept[i] || nodes[i].array) continue;
    Node group(target, join_key(request.target_path, nodes[i].name), NodeKind::group);
    Dimensions changed;
    for (const auto& [name, recorded] : recorded_dimensions(*group.attributes())) {
      for (size_t k = 0; k < nodes.size() && !recorded.grows; ++k) {
        const auto& array = nodes[k].array;
        if (kept[k] || !array || parent_of(nodes[k].name) != nodes[i].name) continue;
        const int64_t length = length_along(array->layout->metadata, name).value_or(recorded.length);
        if (length != recorded.length) changed.try_emplace(name, recorded).first->second.length = length;
      }
    }
    if (!changed.empty())
      group.edit_attributes([&](Json& attributes) { record_dimensions(attributes, changed); });
  }
}

}  // namespace zarr::core
