#include "tree/catalog.h"

#include <algorithm>

#include "base/key.h"
#include "chunks/threads.h"
#include "metadata/codec_spec.h"
#include "store/flat_listing.h"
#include "tree/outline.h"

namespace zarr::core {
namespace {

constexpr int implicit_depth = 16;

int no_size(const Json&) { return -1; }

// Sorted.
std::vector<std::string> folders_among(const std::vector<Entry>& entries) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) {
    if (entry.is_folder && !is_litter_name(entry.name) && entry.name != copy_folder)
      names.push_back(entry.name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace

NodeRecord NodeRecord::of_format_3(Json document) {
  const Json& type = document.at("node_type");
  if (type != "array" && type != "group")
    throw Error(Kind::corrupt, R"(node_type: expected "array" or "group" but found )", type.brief());
  if (loose_number(document.at("zarr_format")).integer() != 3)
    throw Error(Kind::unsupported, "zarr_format is ", document.at("zarr_format").brief(),
                ", but zarr.json belongs to format 3");
  NodeRecord record{type == "array" ? NodeKind::array : NodeKind::group, 3, {}};
  if (const Json& attributes = document.get("attributes"); !attributes.is_null())
    record.attributes = in_context("attributes", [&] { return attributes.object(); });
  record.document = std::move(document);
  return record;
}

NodeRecord NodeRecord::new_group(int format) {
  if (format == 2) return {NodeKind::group, 2, Json::Object{{"zarr_format", 2}}};
  return {NodeKind::group, 3,
          Json::Object{{"zarr_format", 3}, {"node_type", "group"}, {"attributes", Json::Object()}}};
}

std::string_view NodeRecord::metadata_file_name() const {
  return format == 3 ? v3_metadata_file : kind == NodeKind::array ? v2_array_file : v2_group_file;
}

std::optional<Json> Catalog::document(const std::string& key, size_t* digest) const {
  if (!snapshot_) return read_metadata_file(store_, key, digest);
  const auto found = snapshot_->find(key);
  return found == snapshot_->end() ? std::nullopt : std::optional(found->second);
}

std::vector<std::string> Catalog::folders(const std::string& path) const {
  return folders_among(snapshot_ ? list_flat(*snapshot_, path, no_size) : store_.list(path));
}

std::vector<std::string> Catalog::folders_for_hint(const std::string& path) const {
  return folders_among(snapshot_ ? list_flat(*snapshot_, path, no_size, most_names_for_hint)
                                 : store_.list_some(path, most_names_for_hint));
}

std::optional<NodeRecord> Catalog::find_declared(const std::string& path, bool only_v2) const {
  const std::string v3_key = join_key(path, v3_metadata_file);
  size_t digest = 0;
  if (auto found = only_v2 ? std::nullopt : document(v3_key, &digest)) {
    NodeRecord record =
        store_.with_error_context(v3_key, [&] { return NodeRecord::of_format_3(std::move(*found)); });
    record.digest = digest;
    return record;
  }
  for (const NodeKind kind : {NodeKind::array, NodeKind::group}) {
    NodeRecord record{kind, 2, {}};
    auto found = document(join_key(path, record.metadata_file_name()), &record.digest);
    if (!found) continue;
    record.document = std::move(*found);
    record.attributes = document(join_key(path, v2_attributes_file)).value_or(Json::Object());
    return record;
  }
  // Consolidated metadata may be older than the node.
  return snapshot_ ? Catalog(store_).find_declared(path, only_v2) : std::nullopt;
}

std::optional<NodeRecord> Catalog::find(const std::string& path) const {
  if (auto record = find_declared(path)) return record;
  const int format = path.empty() ? 0 : format_at_or_below(path, implicit_depth);
  if (format == 0) return std::nullopt;
  NodeRecord record = NodeRecord::new_group(format);
  record.implicit = true;
  return record;
}

int Catalog::format_at_or_below(const std::string& path, int depth) const {
  const auto has = [&](std::string_view name) {
    return snapshot_ ? snapshot_->contains(join_key(path, name)) : store_.contains(join_key(path, name));
  };
  if (has(v3_metadata_file)) return 3;
  if (has(v2_array_file) || has(v2_group_file)) return 2;
  if (depth == 0 || (!snapshot_ && !store_.traits().can_list)) return 0;
  for (const std::string& name : folders(path)) {
    if (const int format = format_at_or_below(join_key(path, name), depth - 1); format != 0) return format;
  }
  return 0;
}

bool Catalog::is_member(const std::string& path) const {
  try {
    return format_at_or_below(path, implicit_depth) != 0;
  } catch (const Error& error) {
    if (error.kind() != Kind::denied || name_of(path) != "lost+found") throw;
    return false;
  }
}

std::vector<std::string> Catalog::members(const std::string& path) const {
  std::vector<std::string> names = folders(path);
  const auto examine = [&](size_t i) {
    if (!is_member(join_key(path, names[i]))) names[i].clear();
  };
  const bool is_worth_threads = store_.traits().is_folder && names.size() >= 64;
  for_each_node(store_, is_worth_threads ? threads_ : 1, names.size(), examine);
  std::erase(names, "");
  return names;
}

// A damaged node is listed like an array, and tells its fault when it is opened.
bool Catalog::may_have_members(const std::string& path) const {
  try {
    const auto record = find_declared(path);
    return !record || record->kind == NodeKind::group;
  } catch (const Error& error) {
    if (!error.is_unreadable()) throw;
    return false;
  }
}

std::vector<std::string> Catalog::descendants(const std::string& path) const {
  const std::vector<std::string> names = members(path);
  std::vector<std::vector<std::string>> below(names.size());
  store_.for_each(names.size(), [&](size_t i) {
    const std::string member = join_key(path, names[i]);
    if (may_have_members(member)) below[i] = descendants(member);
  });
  std::vector<std::string> paths;
  for (size_t i = 0; i < names.size(); ++i) {
    paths.push_back(join_key(path, names[i]));
    paths.insert(paths.end(), below[i].begin(), below[i].end());
  }
  return paths;
}

std::string Catalog::describe_members(const std::string& path) const {
  constexpr size_t most = 12;
  if (!snapshot_ && !store_.traits().can_list) return "";
  std::vector<std::string> names = folders_for_hint(path);
  const bool has_more = names.size() > 2 * most;
  names.resize(std::min(names.size(), 2 * most));
  store_.for_each(names.size(), [&](size_t i) {
    if (!is_member(join_key(path, names[i]))) names[i].clear();
  });
  std::erase(names, "");
  if (names.empty()) return has_more ? "" : "; it has no members";
  const std::string rest = has_more              ? " and more"
                           : names.size() > most ? concat(" and ", names.size() - most, " more")
                                                 : "";
  names.resize(std::min(names.size(), most));
  return concat("; its members are ", escape_controls(join(names, ", ")), rest);
}

// Only the nearest names are looked into.
std::string Catalog::suggest_member(const std::string& path) const {
  const std::string group(parent_of(path));
  std::vector<std::string> names = folders_for_hint(group);
  for (int tries = 0; tries < 8; ++tries) {
    const std::string* const nearest = nearest_name(name_of(path), names);
    if (nearest == nullptr) break;
    if (is_member(join_key(group, *nearest))) return did_you_mean(name_of(path), {nearest, 1});
    names.erase(names.begin() + (nearest - names.data()));
  }
  return "";
}

std::string Catalog::describe_surroundings(const std::string& path) const {
  for (std::string_view above = path;; above = parent_of(above)) {
    if (store_.contains(join_key(above, copy_journal)))
      return "; a copy to here was interrupted, or still runs";
    if (above.empty()) break;
  }
  for (std::string below = path; !below.empty(); below = std::string(parent_of(below))) {
    const std::string above(parent_of(below));
    const auto record = snapshot_ ? find_declared(above) : find_outlined(store_, above);
    if (!record) continue;
    const std::string name = above.empty() ? "the root" : quote(above);
    if (record->kind == NodeKind::array) return concat("; ", name, " is an array, which has no members");
    const std::string advice = suggest_member(below);
    return advice.empty() ? concat("; ", name, " is a group", describe_members(above)) : advice;
  }
  if (const auto enclosing = store_.enclosure())
    return concat("; this folder lies inside the Zarr store ", quote(enclosing->store->name()),
                  ", so open that");
  for (const std::string& name : folders_for_hint("")) {
    std::string found = name;
    // One level more finds a store that was unpacked into a folder of its own name.
    for (const std::string& inner :
         format_at_or_below(name, 0) == 0 ? folders_for_hint(name) : std::vector<std::string>()) {
      if (format_at_or_below(join_key(name, inner), 0) != 0) found = join_key(name, inner);
    }
    if (const auto record = find_declared(found)) {
      return concat("; but ", quote(found), " in this folder is a Zarr ",
                    record->kind == NodeKind::array ? "array" : "group", ", so open that");
    }
  }
  return "";
}

NodeRecord Catalog::require(const std::string& path) const {
  auto record = find(path);
  if (!record) fail_missing(path);
  return std::move(*record);
}

void Catalog::fail_missing(const std::string& path) const {
  std::string hint;
  try {
    hint = describe_surroundings(path);
  } catch (const Error&) {
    hint = "";  // a hint must not hide the error that it belongs to
  }
  store_.fail(Kind::not_found, path, "no such array or group (no zarr.json, .zarray or .zgroup was found)",
              hint);
}

}  // namespace zarr::core
