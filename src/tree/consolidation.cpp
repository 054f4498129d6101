#include "tree/consolidation.h"

#include <set>

#include "base/key.h"
#include "tree/outline.h"

namespace zarr::core {
namespace {

void erase_below(MetadataFiles& documents, std::string_view folder) {
  const std::string prefix = prefix_of(folder);
  for (auto at = documents.lower_bound(prefix); at != documents.end() && at->first.starts_with(prefix);)
    at = documents.erase(at);
}

// Builds the entries of one group's consolidated metadata from the nodes' own metadata files.
class Entries {
 public:
  Entries(Store& store, std::string group, int format, MetadataFiles documents, const Amend& amend)
      : store_(store),
        catalog_(store),
        group_(std::move(group)),
        format_(format),
        documents_(std::move(documents)),
        amend_(amend) {}

  // So that a slow store is asked for many at once.
  void read_ahead(const std::vector<std::string>& paths) {
    if (store_.traits().requests_in_flight == 0) return;
    std::vector<std::optional<NodeRecord>> records(paths.size());
    store_.for_each(paths.size(),
                    [&](size_t i) { records[i] = catalog_.find_declared(paths[i], format_ == 2); });
    for (size_t i = 0; i < paths.size(); ++i) read_ahead_[paths[i]] = std::move(records[i]);
  }

  void update(const std::string& path, const NodeChange& change) {
    const std::string folder(relative_to(path, group_));
    const bool deep = change.extent == Extent::all_below;
    if (change.extent == Extent::attributes && update_array_attributes(path, change.withdrawn)) return;
    if (!change.array_document.is_null()) {
      const auto entry = documents_.find(join_key(folder, format_ == 3 ? v3_metadata_file : v2_array_file));
      Json document = change.array_document;
      if (entry != documents_.end() && shows(path, document)) {
        entry->second = std::move(document);
        return;
      }
    }
    if (deep) erase_below(documents_, folder);
    const auto kind = update_one(path);
    if (!kind) return;
    if (deep && kind == NodeKind::group) {
      const std::vector<std::string> members = catalog_.descendants(path);
      read_ahead(members);
      for (const std::string& member : members) update_one(member);
    }
    // Readers fail on a node whose parent is left out.
    for (std::string above = path; above != group_;) {
      above = std::string(parent_of(above));
      const std::string key =
          join_key(relative_to(above, group_), NodeRecord::new_group(format_).metadata_file_name());
      if (!documents_.contains(key)) update_one(above);
    }
  }

  const MetadataFiles& documents() const { return documents_; }

 private:
  bool shows(const std::string& path, Json& document) const { return !amend_ || amend_(path, document); }

  std::optional<NodeRecord> find_declared(const std::string& path) {
    auto known = read_ahead_.extract(path);
    return known ? std::move(known.mapped()) : catalog_.find_declared(path, format_ == 2);
  }

  // Returns false unless an array is there.
  bool update_array_attributes(const std::string& path, const Json& withdrawn) {
    const auto record = find_declared(path);
    if (!record || record->kind != NodeKind::array) return false;
    const std::string_view folder = relative_to(path, group_);
    const std::string key = join_key(folder, record->metadata_file_name());
    const Json& was_here = withdrawn.get(holder_key(group_, format_));
    const bool comes_back = !was_here.is_null() && record->format == format_;
    const auto entry = comes_back ? documents_.try_emplace(key, was_here).first : documents_.find(key);
    if (entry == documents_.end()) return true;
    if (record->format == 3) entry->second.set("attributes", record->attributes);
    if (record->format == 2) documents_[join_key(folder, v2_attributes_file)] = record->attributes;
    return true;
  }

  std::optional<NodeKind> update_one(const std::string& path) {
    const std::string folder(relative_to(path, group_));
    if (folder.empty() && format_ == 3) return NodeKind::group;  // the holder is that metadata file
    for (const std::string_view name : {v3_metadata_file, v2_array_file, v2_group_file, v2_attributes_file})
      documents_.erase(join_key(folder, name));
    auto record = find_declared(path);
    if (!record) record = catalog_.find(path);
    if (!record || record->format != format_ || !shows(path, record->document)) return std::nullopt;
    documents_[join_key(folder, record->metadata_file_name())] = std::move(record->document);
    if (format_ == 2) documents_[join_key(folder, v2_attributes_file)] = std::move(record->attributes);
    return record->kind;
  }

  Store& store_;
  Catalog catalog_;
  std::string group_;
  int format_;
  MetadataFiles documents_;
  const Amend& amend_;
  std::map<std::string, std::optional<NodeRecord>> read_ahead_;
};

bool refresh_group(Store& store, const std::string& group, int format, const ChangedNodes& changed,
                   Guard guard, const Amend& amend, const Claim* claim) {
  bool has_copy = false;
  // Inside the guard, so that of two writers the later one reads the later metadata files.
  const auto refresh = [&](Json& holder) {
    auto documents = parse_consolidated(holder, format);
    has_copy = documents.has_value();
    if (!has_copy) return false;
    Entries entries(store, group, format, *documents, amend);
    std::vector<std::string> unknown;
    for (const auto& [path, change] : changed) {
      if (path != group && is_within(path, group) && change.array_document.is_null()) unknown.push_back(path);
    }
    entries.read_ahead(unknown);
    for (const auto& [path, change] : changed) {
      if (is_within(path, group)) entries.update(path, change);
    }
    // Under a claim the change also shows that the claim still holds.
    if (claim == nullptr && entries.documents() == *documents) return false;
    print_consolidated(entries.documents(), format, holder);
    return true;
  };
  edit_metadata_file(store, holder_key(group, format), guard, refresh, claim);
  return has_copy;
}

struct Holder {
  std::string group;
  int format;
  bool matters = false;
};

// Those of the groups, and of all groups above them, that `matters` picks. Members come before their parents.
std::vector<Holder> find_holders(const Store& store, const std::vector<std::string_view>& lowest,
                                 FunctionRef<bool(const std::string&, int)> matters) {
  std::set<std::string_view, std::greater<>> groups;
  for (std::string_view above : lowest) {
    while (groups.insert(above).second) above = parent_of(above);
  }
  std::vector<Holder> holders;
  for (const std::string_view group : groups) {
    for (const int format : {3, 2}) holders.push_back({std::string(group), format});
  }
  store.for_each(holders.size(),
                 [&](size_t i) { holders[i].matters = matters(holders[i].group, holders[i].format); });
  std::erase_if(holders, [](const Holder& holder) { return !holder.matters; });
  return holders;
}

bool lists(Store& store, const std::string& group, int format, std::span<const std::string> paths) {
  const auto outline = read_outline_if_readable(store, holder_key(group, format));
  return outline && std::any_of(paths.begin(), paths.end(), [&](const std::string& path) {
           return path != group && is_within(path, group) && outline->lists(relative_to(path, group));
         });
}

}  // namespace

Amend with_length(std::map<std::string, std::optional<size_t>> axes, int64_t length) {
  return [axes = std::move(axes), length](const std::string& node, Json& document) {
    const auto found = axes.find(node);
    if (found == axes.end() || !found->second) return found == axes.end();
    Shape shape = parse_field(document, "shape", parse_shape);
    if (*found->second < shape.size()) shape[*found->second] = length;
    document.set("shape", Json::list_of(shape));
    return true;
  };
}

Amend all_of(std::vector<Amend> amends) {
  return [amends = std::move(amends)](const std::string& path, Json& document) {
    return std::all_of(amends.begin(), amends.end(),
                       [&](const Amend& amend) { return amend(path, document); });
  };
}

std::shared_ptr<const MetadataFiles> read_consolidated(Store& store) {
  for (const int format : {3, 2}) {
    const std::string key = holder_key("", format);
    auto holder = read_metadata_file(store, key);
    if (!holder) continue;
    auto documents = store.with_error_context(key, [&] { return parse_consolidated(*holder, format); });
    if (!documents) return nullptr;
    if (format == 3) (*documents)[key] = std::move(*holder);
    return std::make_shared<const MetadataFiles>(std::move(*documents));
  }
  return nullptr;
}

void consolidate(Store& store, const std::string& group, const Claims& claims, const Amend& amend) {
  const Catalog catalog(store);
  const NodeRecord record = catalog.require(group);
  if (record.kind != NodeKind::group)
    store.fail(Kind::wrong_kind, group, "this is an array; only a group has consolidated metadata");
  const auto rebuild = [&](Json& holder) {
    if (holder.is_null() && record.format == 3) holder = record.document;
    Entries entries(store, group, record.format, {}, amend);
    entries.update(group, {Extent::all_below});
    print_consolidated(entries.documents(), record.format, holder);
    return true;
  };
  const std::string key = holder_key(group, record.format);
  if (record.format == 3) return edit_metadata_file(store, key, claims.guard_for(group), rebuild);
  // .zmetadata holds nothing of its own, so even a damaged one is simply replaced.
  std::string text;
  Bytes bytes;
  const auto replace = [&](Value*) -> Change {
    Json holder;
    rebuild(holder);
    bytes = as_bytes(text = print_metadata_file(holder));
    return {Change::Action::put, Pieces(&bytes, 1)};
  };
  store.update(key, replace, Claims(group).guard_for(group));
}

bool refresh_consolidated(const Reach& reach, const ChangedNodes& changed, const Claims& claims,
                          const Amend& amend, std::optional<Error>* refusal, const Claim* claim) {
  Store& store = reach.store();
  ChangedNodes moved;
  for (const auto& [path, change] : changed) {
    if (reach.is_wider()) moved.emplace(reach.outer_path(path), change);
  }
  const ChangedNodes& nodes = reach.is_wider() ? moved : changed;
  const Amend amend_inside = [&](const std::string& path, Json& document) {
    return !amend || !reach.is_inside(path) ||
           amend(std::string(relative_to(path, reach.folder())), document);
  };
  std::vector<std::string_view> lowest;
  for (const auto& [path, change] : nodes)
    lowest.push_back(change.array_document.is_null() ? path : parent_of(path));
  bool root_has_copy = false;
  const auto may_have_copy = [&](const std::string& group, int format) {
    return reach.may_have_copy(group, format);
  };
  for (const auto& [group, format, matters] : find_holders(store, lowest, may_have_copy)) {
    const Guard guard = reach.guard_for(claims, group);
    try {
      if (refresh_group(store, group, format, nodes, guard, amend_inside, claim))
        root_has_copy = root_has_copy || group == reach.folder();
    } catch (const Error& error) {
      // Somebody else's group need not learn of a new member.
      if (error.kind() == Kind::denied && !reach.is_inside(group) &&
          !lists(store, group, format, {&reach.folder(), 1}))
        continue;
      if (refusal == nullptr || guard != Guard::required || error.kind() != Kind::unsupported) throw;
      *refusal = error;
    }
  }
  return root_has_copy;
}

std::map<std::string, Json> withdraw_consolidated(const Reach& reach, std::span<const std::string> paths,
                                                  const Claims& claims) {
  Store& store = reach.store();
  std::vector<std::string> nodes;
  for (const std::string& path : paths) {
    if (std::string node = reach.outer_path(path); !node.empty()) nodes.push_back(std::move(node));
  }
  std::vector<std::string_view> parents(nodes.size());
  std::transform(nodes.begin(), nodes.end(), parents.begin(), parent_of);
  std::map<std::string, Json> taken;
  const auto lists_one = [&](const std::string& group, int format) {
    return lists(store, group, format, nodes);
  };
  for (const Holder& holder : find_holders(store, parents, lists_one)) {
    const auto take_out = [&](Json& file) {
      auto documents = parse_consolidated(file, holder.format);
      if (!documents) return false;
      for (const std::string& node : nodes) {
        if (node == holder.group || !is_within(node, holder.group)) continue;
        const std::string_view folder = relative_to(node, holder.group);
        for (const std::string_view name : {v3_metadata_file, v2_array_file, v2_group_file}) {
          if (const auto entry = documents->find(join_key(folder, name)); entry != documents->end())
            taken[std::string(relative_to(node, reach.folder()))].set(holder_key(holder.group, holder.format),
                                                                      entry->second);
        }
        erase_below(*documents, folder);
      }
      print_consolidated(*documents, holder.format, file);
      return true;
    };
    try {
      edit_metadata_file(store, holder_key(holder.group, holder.format),
                         reach.guard_for(claims, holder.group), take_out);
    } catch (Error& error) {
      error.append("; its consolidated metadata would become wrong, so the change is not made");
      throw;
    }
  }
  return taken;
}

bool is_listed(const Reach& reach, const std::string& path) {
  const std::string node = reach.outer_path(path);
  const auto lists_it = [&](const std::string& group, int format) {
    return lists(reach.store(), group, format, {&node, 1});
  };
  return !find_holders(reach.store(), {parent_of(node)}, lists_it).empty();
}

void withdraw_store(Store& store) {
  const std::string root;
  withdraw_consolidated(Reach::around(store), {&root, 1}, Claims(root));
  for (const Reach& linked : Reach::through_links(store, root))
    withdraw_consolidated(linked, {&root, 1}, Claims(root));
}

}  // namespace zarr::core
