#include "tree/consolidation.h"

#include <set>

#include "base/key.h"

namespace zarr::core {
namespace {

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
    if (change.extent == Extent::attributes && update_array_attributes(path)) return;
    if (!change.array_document.is_null()) {
      const auto entry = documents_.find(join_key(folder, format_ == 3 ? v3_metadata_file : v2_array_file));
      Json document = change.array_document;
      if (entry != documents_.end() && shows(path, document)) {
        entry->second = std::move(document);
        return;
      }
    }
    if (deep) {
      const std::string prefix = prefix_of(folder);
      for (auto at = documents_.lower_bound(prefix); at != documents_.end() && at->first.starts_with(prefix);)
        at = documents_.erase(at);
    }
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
  bool update_array_attributes(const std::string& path) {
    const auto record = find_declared(path);
    if (!record || record->kind != NodeKind::array) return false;
    const std::string_view folder = relative_to(path, group_);
    const auto entry = documents_.find(join_key(folder, record->metadata_file_name()));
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
    Entries entries(store, group, format, std::move(*documents), amend);
    std::vector<std::string> unknown;
    for (const auto& [path, change] : changed) {
      if (path != group && is_within(path, group) && change.array_document.is_null()) unknown.push_back(path);
    }
    entries.read_ahead(unknown);
    for (const auto& [path, change] : changed) {
      if (is_within(path, group)) entries.update(path, change);
    }
    print_consolidated(entries.documents(), format, holder);
    return true;
  };
  edit_metadata_file(store, holder_key(group, format), guard, refresh, claim);
  return has_copy;
}

}  // namespace

std::string holder_key(const std::string& group, int format) {
  return join_key(group, format == 3 ? v3_metadata_file : v2_consolidated_file);
}

bool may_have_copy(Store& store, const std::string& group, int format) {
  const std::string key = holder_key(group, format);
  if (format == 2) return store.contains(key);
  bool may_have = false;
  store.retry_if_replaced(key, [&] {
    const auto holder = store.open(key);
    may_have = holder != nullptr;
    if (!holder || holder->size() > Json::max_bytes) return;
    const std::string_view text = as_text(holder->whole());
    may_have = text.find(R"("inline")", text.find(R"("consolidated_metadata")")) != std::string_view::npos;
  });
  return may_have;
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
  Json holder;
  rebuild(holder);
  store.put(key, as_bytes(store.with_error_context(key, [&] { return print_metadata_file(holder); })));
}

bool refresh_consolidated(Store& store, const ChangedNodes& changed, const Claims& claims, const Amend& amend,
                          std::optional<Error>* refusal, const Claim* claim) {
  std::set<std::string, std::greater<>> groups;  // members before their parents
  for (const auto& [path, change] : changed) {
    std::string_view above = path;
    if (!change.array_document.is_null()) above = parent_of(above);
    while (groups.emplace(above).second && !above.empty()) above = parent_of(above);
  }
  struct Holder {
    const std::string& group;
    int format;
    bool may_exist = false;
  };
  std::vector<Holder> holders;
  for (const std::string& group : groups) {
    for (const int format : {3, 2}) holders.push_back({group, format});
  }
  store.for_each(holders.size(), [&](size_t i) {
    holders[i].may_exist = may_have_copy(store, holders[i].group, holders[i].format);
  });
  bool root_has_copy = false;
  for (const Holder& holder : holders) {
    const Guard guard = claims.guard_for(holder.group);
    try {
      if (holder.may_exist && refresh_group(store, holder.group, holder.format, changed, guard, amend, claim))
        root_has_copy = root_has_copy || holder.group.empty();
    } catch (const Error& error) {
      if (refusal == nullptr || guard != Guard::required || error.kind() != Kind::unsupported) throw;
      *refusal = error;
    }
  }
  return root_has_copy;
}

}  // namespace zarr::core
