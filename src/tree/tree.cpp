#include "tree/tree.h"

#include <algorithm>

#include "base/key.h"
#include "base/unicode.h"
#include "metadata/chunk_key.h"
#include "metadata/v2.h"
#include "store/claim.h"
#include "store/open.h"
#include "tree/node_name.h"
#include "tree/outline.h"

namespace zarr::core {
namespace {

// The root first.
std::vector<std::string> ancestors_of(std::string_view path) {
  std::vector<std::string> ancestors;
  while (!path.empty()) ancestors.emplace_back(path = parent_of(path));
  std::reverse(ancestors.begin(), ancestors.end());
  return ancestors;
}

void check_name(Store& store, const std::string& path, int format) {
  const std::string_view name = name_of(path);
  if (path.empty()) return;
  if (!is_utf8(name)) store.fail(Kind::invalid_argument, path, "a node's name must be UTF-8");
  if (is_refused_node_name(name, format))
    store.fail(Kind::invalid_argument, path, "the name ", quote(name), " is reserved");
}

struct Ancestry {
  int format = 0;  // of the nearest group above
  std::vector<std::string> missing;
};

Ancestry examine_ancestors(Store& store, const std::string& path, int format) {
  store.require_writable(path);
  Ancestry ancestry;
  for (const std::string& above : ancestors_of(path)) {
    const auto record = find_outlined(store, above);
    if (!record) {
      check_name(store, above, format);
      ancestry.missing.push_back(above);
    } else if (record->kind == NodeKind::array) {
      store.fail(Kind::wrong_kind, path, above.empty() ? "the root" : quote(above),
                 " is an array, which cannot have members");
    } else {
      ancestry.format = record->format;
    }
  }
  check_name(store, path, format);
  if (format != 0 && ancestry.format != 0 && format != ancestry.format) {
    store.fail(Kind::invalid_argument, path, "a node of format ", format,
               " cannot be a member of a group of format ", ancestry.format,
               ", since other libraries would not find it");
  }
  return ancestry;
}

void create_ancestors(Hierarchy& hierarchy, const Ancestry& ancestry, int format) {
  for (const std::string& above : ancestry.missing)
    create_metadata_files(hierarchy, above, NodeRecord::new_group(format));
}

bool holds_chunks(Store& store, const std::string& path) {
  const std::vector<Entry> entries = store.traits().can_list ? store.list(path) : std::vector<Entry>();
  return std::any_of(entries.begin(), entries.end(), [](const Entry& entry) {
    return entry.name == "c" || parse_chunk_key(entry.name, split(entry.name, '.').size() -
                                                                (entry.name.starts_with("c.") ? 1 : 0));
  });
}

// A node whose metadata is damaged or gone can still be deleted, but not a folder of an array's chunks.
void require_node(Store& store, const std::string& path) {
  const Catalog catalog(store);
  try {
    if (catalog.find(path)) return;
  } catch (const Error& error) {
    if (error.is_unreadable()) return;
    throw;
  }
  if (store.contains(join_key(path, replacing_marker))) return;
  if (path.empty() || !holds_chunks(store, path)) catalog.fail_missing(path);
  for (const std::string& above : ancestors_of(path)) {
    const auto record = catalog.find_declared(above);
    if (record && record->kind == NodeKind::array) catalog.fail_missing(path);
  }
}

void check_printable(const Store& store, const std::string& path, const NodeRecord& record) {
  const Json& dimensions = record.format == 3 ? record.document.get("dimension_names")
                                              : record.attributes.get(v2_dimensions_attribute);
  for (const Json& name : dimensions.is_list() ? dimensions.list() : Json::List()) {
    if (name.is_string() && is_reserved_name(name.string()))
      store.fail(Kind::invalid_argument, path, "the dimension's name ", quote(name.string()), " is reserved");
  }
  store.with_error_context(
      path, [&] { return print_metadata_file(record.document) + print_metadata_file(record.attributes); });
}

}  // namespace

int choose_format(Hierarchy& hierarchy, const std::string& path, int wanted) {
  if (wanted != 0) return wanted;
  const int above = examine_ancestors(hierarchy.store(), path, 0).format;
  // TensorStore leaves the root without a metadata file, and a new one must not hide the members there.
  const int nearby = above != 0 ? above : Catalog(hierarchy.store()).format_at_or_below("", 1);
  return nearby != 0 ? nearby : 3;
}

bool create_metadata_files(Hierarchy& hierarchy, const std::string& path, const NodeRecord& record) {
  Store& store = hierarchy.store();
  const auto create = [&](std::string_view name, const Json& document) {
    const std::string key = join_key(path, name);
    return store.create(
        key, as_bytes(store.with_error_context(key, [&] { return print_metadata_file(document); })),
        hierarchy.claims().guard_for(path));
  };
  hierarchy.consolidated().note_change(path);
  // The attributes come first, so that xarray never meets an array without its dimension names.
  const bool attributes_done = record.format == 3 || record.attributes.object().empty() ||
                               create(v2_attributes_file, record.attributes);
  if (!create(record.metadata_file_name(), record.document)) return false;
  const std::string attributes_key = join_key(path, v2_attributes_file);
  if (attributes_done || read_metadata_file(store, attributes_key) == record.attributes) return true;
  // They are those of a writer that was killed, or that lost the race to us.
  edit_metadata_file(store, attributes_key, hierarchy.claims().guard_for(path), [&](Json& attributes) {
    attributes.merge(record.attributes);
    return true;
  });
  return true;
}

void check_place(Store& store, const std::string& path, int format) {
  examine_ancestors(store, path, format);
}

void check_storable(Store& store, const std::string& path, const NodeRecord& record) {
  check_name(store, path, record.format);
  check_printable(store, path, record);
}

bool is_vacant(Store& store, const std::string& path, const NodeRecord& record, Orphans orphans) {
  const Catalog catalog(store);
  check_name(store, path, record.format);
  if (catalog.find_declared(path)) return false;
  if (record.kind == NodeKind::array && store.traits().can_list && !catalog.members(path).empty())
    return false;
  if (record.kind == NodeKind::array && orphans == Orphans::refuse && holds_chunks(store, path)) {
    if (catalog.find_declared(path)) return false;  // another writer came first
    store.fail(Kind::exists, path,
               "the chunks of an array without metadata lie here, and would be taken for the new one's; "
               "delete them first");
  }
  check_printable(store, path, record);
  return true;
}

bool create_node(Hierarchy& hierarchy, const std::string& path, const NodeRecord& record) {
  const Ancestry ancestry = examine_ancestors(hierarchy.store(), path, record.format);
  if (!is_vacant(hierarchy.store(), path, record, Orphans::refuse)) return false;
  const bool was_listed = record.kind == NodeKind::array && hierarchy.consolidated().clear_place({path});
  create_ancestors(hierarchy, ancestry, record.format);
  const bool is_created = create_metadata_files(hierarchy, path, record);
  // A reader that knew the old node gets the new one even if this store is never closed.
  if (was_listed) hierarchy.consolidated().refresh(ConsolidatedMetadata::Scope::commit);
  return is_created;
}

void delete_node(Hierarchy& hierarchy, const std::string& path) {
  Store& store = hierarchy.store();
  store.require_writable(path);
  require_node(store, path);
  require_only_zarr(store, path);
  hierarchy.chunks().discard(path, [&] {
    if (!path.empty()) Claim::clear_away(store, path);
    hierarchy.consolidated().withhold({path}, Extent::all_below, [&] {
      if (path.empty()) return apply_mode(store, Mode::replace);
      erase_checked_folder(store, path);
    });
  });
}

void check_move(Hierarchy& hierarchy, const std::string& from, const std::string& to) {
  Store& store = hierarchy.store();
  const Catalog catalog(store);
  store.require_writable(from);
  const NodeRecord record = catalog.require(from);
  if (is_within(to, from))
    store.fail(Kind::invalid_argument, from, "cannot move a node to ", quote(to),
               ", which is itself or lies inside it");
  examine_ancestors(store, to, record.format);
  if (to.empty() || !store.list(to).empty() || catalog.find(to))
    store.fail(Kind::exists, to, "it already exists");
}

void move_node(Hierarchy& hierarchy, const std::string& from, const std::string& to) {
  check_move(hierarchy, from, to);
  Store& store = hierarchy.store();
  const NodeRecord record = Catalog(store).require(from);
  const Ancestry ancestry = examine_ancestors(store, to, record.format);
  hierarchy.chunks().settle(from);
  hierarchy.consolidated().refresh();  // pending changes are noted under the old paths
  Claim::clear_away(store, from);
  hierarchy.consolidated().withhold({from, to}, Extent::all_below, [&] {
    create_ancestors(hierarchy, ancestry, record.format);
    store.move_folder(from, to);
  });
}

}  // namespace zarr::core
