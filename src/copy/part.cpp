#include "copy/part.h"

#include <set>

#include "copy/existing.h"
#include "dataset/compare.h"
#include "dataset/lost_steps.h"
#include "store/claim.h"

namespace zarr::core {
namespace {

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
        store_(target->store()),
        top_(request.target_path),
        sources_(variables_among(request, nodes)),
        old_variables_(VariableSet::load(target, top_)) {}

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
    const VariablePart* const there = old_variables_.find(node.name);
    if (user == users_.end() || there == nullptr) return false;
    const std::string difference = difference_between(*there, *sources_.find(node.name));
    if (difference.empty()) return true;
    store_.fail(Kind::exists, path, "this coordinate ", difference, ", but ", quote(user->second),
                " uses it and stays; name it among the variables to replace it anyway");
  }

  [[noreturn]] void refuse_kind(const std::string& path, const NodeRecord& there) const {
    store_.fail(Kind::exists, path, there.kind == NodeKind::array ? "an array" : "a group", " of format ",
                there.format, " is here, which does not suit the copy and is not among its variables");
  }

  const CopyRequest& request_;
  const std::vector<CopiedNode>& nodes_;
  Store& store_;
  const std::string& top_;
  const VariableSet sources_;
  const VariableSet old_variables_;
  OldNodes old_;
  Lengths lengths_;
  std::map<std::string, std::string> users_;  // of the coordinates that come along
};

// The target may have been named as a folder in a larger store, whose groups have coordinates too.
VariableSet variables_around(const std::shared_ptr<Hierarchy>& target, const std::string& path) {
  const auto outer = target->store().enclosure();
  if (!outer) return VariableSet::load(target, path);
  return VariableSet::load(std::make_shared<Hierarchy>(outer->store, target->settings()),
                           join_key(outer->folder, path));
}

class LabelCheck {
 public:
  LabelCheck(const CopyRequest& request, const std::vector<CopiedNode>& nodes, const std::vector<bool>& kept,
             const std::shared_ptr<Hierarchy>& target)
      : request_(request),
        sources_(variables_among(request, nodes)),
        old_(variables_around(target, request.target_path)) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (const VariablePart* part = kept[i] ? nullptr : sources_.find(nodes[i].name))
        copied_[old_.path_of(nodes[i].name)] = part;
    }
  }

  void run() && {
    Lengths lengths;
    for (const auto& [name, there] : old_.members()) {
      if (!stays(there)) continue;
      add_lengths(there.path, {{}, there.array.layout->metadata}, lengths);
      check_staying(there, sources_.find(name) != nullptr);
    }
    for (const auto& [path, part] : copied_) {
      const VariablePart* const there = old_.find(old_.name_at(path).value_or(""));
      require_lengths(old_.store(), path, part->reshaped(part->window.count).array.layout->metadata,
                      there != nullptr ? std::optional(there->array.layout->metadata) : std::nullopt,
                      lengths);
      check_copied(path, *part);
    }
  }

 private:
  using Copied = std::map<std::string, const VariablePart*>;  // by their paths in the target

  bool is_chosen(const std::string& path) const {
    const auto name = old_.name_at(path);
    return name && is_named(request_, *name);
  }

  bool stays(const VariablePart& there) const {
    return !copied_.contains(there.path) &&
           !(request_.on_conflict == OnConflict::replace && is_chosen(there.path));
  }

  // The copied array that a variable at `path` will find by this name, unless `there` stays and lies nearer.
  const Copied::value_type* find_copied(const std::string& path, const Reliance& reliance,
                                        const VariablePart* there) const {
    const auto is_meant = [&](const std::string& candidate) {
      const auto found = copied_.find(candidate);
      if (found == copied_.end()) return there != nullptr && there->path == candidate;
      return !reliance.is_dimension || found->second->dimensions.size() == 1;
    };
    const auto found =
        copied_.find(resolve_reference(parent_of(path), reliance.name, is_meant).value_or("/"));
    return found == copied_.end() ? nullptr : &*found;
  }

  // Also in what they rely on in turn, such as their bounds.
  void require_same(const VariablePart& there, const VariablePart& source, const std::string& consequence) {
    if (!compared_.emplace(&there, &source).second) return;
    if (const std::string difference = difference_between(there, source); !difference.empty())
      old_.store().fail(Kind::exists, there.path, "it ", difference, consequence);
    for (const Reliance& reliance : reliances_of(source)) {
      const VariablePart* const ours = old_.follow(there.path, there, reliance);
      const VariablePart* const theirs = sources_.follow(source.path, source, reliance);
      if (ours != nullptr && theirs != nullptr && stays(*ours)) require_same(*ours, *theirs, consequence);
    }
  }

  void check_copied(const std::string& path, const VariablePart& part) {
    const std::string consequence = concat(
        ", so ", quote(path), " does not fit beside it; choose the same part, or copy to a store of its own");
    for (const Reliance& reliance : reliances_of(part)) {
      const VariablePart* const there = old_.follow(path, part, reliance);
      if (there == nullptr || !stays(*there)) continue;
      const VariablePart* const meant = sources_.follow(part.path, part, reliance);
      // xarray opens no tree in which a group's coordinate differs from that of a group above.
      const auto name = old_.name_at(there->path);
      const bool may_differ = !reliance.is_dimension || (name && sources_.find(*name) != nullptr) ||
                              request_.on_conflict != OnConflict::skip;
      if (may_differ && find_copied(path, reliance, there) != nullptr) continue;
      if (meant != nullptr) {
        require_same(*there, *meant, consequence);
      } else if (const auto axis = reliance.is_dimension ? part.axis_of(reliance.name) : std::nullopt;
                 axis && part.window.count[*axis] != there->window.count[0]) {
        old_.store().fail(Kind::exists, there->path, "it has another length than the dimension of the source",
                          consequence);
      }
    }
  }

  void check_staying(const VariablePart& user, bool is_in_source) {
    const std::string consequence = concat(
        ", but ", quote(user.path), " uses it and stays; name it among the variables to copy it anyway");
    for (const Reliance& reliance : reliances_of(user)) {
      const VariablePart* const before = reliance.locates ? old_.follow(user.path, user, reliance) : nullptr;
      const auto* const after = reliance.locates ? find_copied(user.path, reliance, before) : nullptr;
      if (after == nullptr || is_chosen(after->first)) continue;
      if (before != nullptr) {
        require_same(*before, *after->second, consequence);
      } else if (!is_in_source) {
        old_.store().fail(Kind::exists, after->first, "it would give its labels to ", quote(user.path),
                          ", which is not in the source; name it among the variables to copy it anyway");
      }
    }
  }

  const CopyRequest& request_;
  VariableSet sources_;
  VariableSet old_;
  Copied copied_;
  std::set<std::pair<const VariablePart*, const VariablePart*>> compared_;
};

}  // namespace

void require_same_labels(const CopyRequest& request, const std::vector<CopiedNode>& nodes,
                         const std::vector<bool>& kept, const std::shared_ptr<Hierarchy>& target) {
  LabelCheck(request, nodes, kept, target).run();
}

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
