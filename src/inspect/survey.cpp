#include "inspect/survey.h"

#include "inspect/leftovers.h"
#include "store/local/file.h"

namespace zarr::core {
namespace {

// How far to look for nodes below a folder that is none.
constexpr int deepest_plain_folder = 16;

bool looks_like_chunks(const Entry& entry) {
  if (entry.is_folder) return false;
  std::string_view name = entry.name;
  if (name.starts_with("c.")) name.remove_prefix(2);
  const auto parts = split(name, '.');
  return std::all_of(parts.begin(), parts.end(),
                     [](std::string_view part) { return parse_number<uint64_t>(part).has_value(); });
}

// Keys in an array's folder that are none of its chunks.
struct StrayKeys {
  void add(const std::string& key) {
    if (count++ == 0 || key < example) example = key;
  }
  std::string others() const { return count > 1 ? concat(" (and ", count - 1, " more)") : ""; }

  int64_t count = 0;
  std::string example;
};

class Surveyor {
 public:
  Surveyor(std::shared_ptr<Hierarchy> hierarchy, Findings& findings, Meter& meter)
      : hierarchy_(std::move(hierarchy)), store_(hierarchy_->store()), findings_(findings), meter_(meter) {}

  Survey run(const std::string& root) && {
    if (!store_.traits().can_list) {
      const std::vector<std::string> paths = nodes_from(*hierarchy_, root);
      store_.for_each(paths.size(), [&](size_t i) { visit_node(join_key(root, paths[i])); });
      return std::move(survey_);
    }
    // A folder such as a home must not be searched, or cleaned, to any depth.
    const Found found = visit(root, root.empty() ? 1 : deepest_plain_folder);
    if (!found.nodes && !found.chunks && survey_.unfinished_copies.empty() && !is_being_replaced_)
      Catalog(store_).fail_missing(root);
    if (!survey_.nodes.contains(root) && survey_.unfinished_copies.empty() && !is_being_replaced_)
      report_lost_document(root, found);
    return std::move(survey_);
  }

 private:
  // In a folder or below it.
  struct Found {
    bool nodes = false;
    bool chunks = false;  // that belong to no node
  };

  void report_lost_document(const std::string& path, Found found) {
    findings_.add(
        Severity::error, "damaged", path, path,
        found.nodes ? "the folder holds nodes, but no zarr.json or .zgroup"
                    : "the folder holds chunks or attributes, but no zarr.json or .zarray to describe them");
  }

  Found visit(const std::string& path, int depth) {
    meter_.add(0);
    const SurveyedNode* node = visit_node(path);
    if (node != nullptr && node->record && node->record->kind == NodeKind::array) return {true};
    std::vector<Entry> entries;
    findings_.attempt(path, path, [&] { entries = store_.list(path); });
    const bool is_copied_to = std::any_of(entries.begin(), entries.end(),
                                          [](const Entry& entry) { return entry.name == copy_folder; });
    Found found{node != nullptr || is_copied_to};
    std::vector<std::string> folders;
    for (const Entry& entry : entries) {
      const std::string key = join_key(path, entry.name);
      const bool is_old_node = entry.is_folder && entry.name == replacing_marker;  // The name was once free.
      if ((!is_old_node && note_special(path, key)) || is_litter_name(entry.name) ||
          entry.name == "lost+found")
        continue;
      found.chunks = found.chunks || looks_like_chunks(entry) || entry.name == v2_attributes_file;
      if (entry.is_folder && (node != nullptr || depth > 0)) folders.push_back(key);
      // A member may be a link to a disk that is not mounted.
      if (!entry.is_folder && node != nullptr && store_.traits().is_folder && !entry.name.starts_with('.') &&
          entry.name != v3_metadata_file)
        findings_.attempt(path, key, [&] {
          if (!store_.with_error_context(key, [&] { return file_info(store_.location(key)); }))
            store_.contains(key);
        });
    }
    // What an interrupted copy has left so far is no damage, and a damaged metadata file may be an array's.
    if (is_copied_to && node == nullptr) return {true};
    const bool is_group = node != nullptr && node->record;
    std::vector<Found> below(folders.size());
    store_.for_each(folders.size(), [&](size_t i) {
      below[i] = visit(folders[i], node != nullptr ? deepest_plain_folder : depth - 1);
    });
    for (size_t i = 0; i < folders.size(); ++i) {
      found.nodes = found.nodes || below[i].nodes;
      found.chunks = found.chunks || below[i].chunks;
    }
    if (!found.nodes) return found;
    for (size_t i = 0; i < folders.size(); ++i) {
      if (below[i].chunks && (is_group || node == nullptr) && !is_copied_to)
        report_lost_document(folders[i], below[i]);
    }
    if (node == nullptr && !path.empty()) add_implicit_group(path);
    return {true};
  }

  void add_implicit_group(const std::string& path) {
    std::optional<NodeRecord> record;
    failure_of([&] { record = Catalog(store_).find(path); });
    const std::lock_guard lock(mutex_);
    if (record) survey_.nodes[path].record = std::move(record);
  }

  // Returns whether `key` is the library's own, or a writer's.
  bool note_special(const std::string& path, const std::string& key) {
    const std::string_view name = relative_to(key, path);
    const std::lock_guard lock(mutex_);
    if (is_within(name, copy_folder)) {
      if (survey_.unfinished_copies.insert(path).second)
        findings_.add(
            Severity::error, "unfinished", path, join_key(path, copy_folder),
            "an unfinished copy: it was interrupted, or still runs; run the same copy again with --resume");
    } else if (name == replacing_marker) {
      is_being_replaced_ = true;
      findings_.add(Severity::error, "unfinished", path, key,
                    R"(mode "w" was interrupted while it emptied the store; open it in that mode again)");
    } else if (is_leftover_name(name_of(key))) {
      survey_.temporaries.push_back(key);
    } else {
      return is_writers_name(name_of(key)) || is_writers_name(name);
    }
    return true;
  }

  // Null if there is no metadata file.
  const SurveyedNode* visit_node(const std::string& path) {
    SurveyedNode node;
    auto documents = std::make_shared<MetadataFiles>();
    std::string key;
    const auto is_there = [&](const std::string& wanted) {
      std::optional<Json> document;
      const bool is_sound =
          findings_.attempt(path, wanted, [&] { document = read_metadata_file(store_, wanted); });
      node.is_sound = node.is_sound && is_sound;
      if (document) documents->emplace(wanted, std::move(*document));
      return document || !is_sound;
    };
    for (const std::string_view name : {v3_metadata_file, v2_array_file, v2_group_file}) {
      if (key.empty() && is_there(join_key(path, name))) key = join_key(path, name);
    }
    if (key.empty()) return nullptr;
    if (name_of(key) != v3_metadata_file) is_there(join_key(path, v2_attributes_file));
    if (documents->contains(key) && !findings_.attempt(path, key, [&] { describe(path, documents, node); }))
      node.is_sound = false;
    const std::lock_guard lock(mutex_);
    return &(survey_.nodes[path] = std::move(node));
  }

  void describe(const std::string& path, const std::shared_ptr<const MetadataFiles>& documents,
                SurveyedNode& node) {
    node.record = Catalog(store_, documents).find_declared(path);
    if (node.record->kind != NodeKind::array) return;
    const ArraySnapshot snapshot = Array(hierarchy_, path, *node.record, Follow::all).snapshot();
    StrayKeys past_the_end;
    StrayKeys misspelt;
    const auto note_other = [&](const std::string& key) {
      if (note_special(path, key)) return;
      const std::string_view name = relative_to(key, path);
      if (const auto index = parse_chunk_key(name, snapshot.layout->metadata.rank()))
        (print_chunk_key(*index, snapshot.key_style) == name ? past_the_end : misspelt).add(key);
    };
    findings_.attempt(path, path, [&] { node.array.emplace(snapshot, meter_, note_other); });
    // A listing of keys does not show an empty folder.
    if (store_.traits().is_folder && store_.with_error_context(path, [&] {
          return file_info(store_.location(join_key(path, copy_folder)));
        }))
      note_special(path, join_key(path, copy_folder));
    if (past_the_end.count > 0) {
      findings_.add(Severity::warning, "stray", path, past_the_end.example,
                    concat("this chunk", past_the_end.others(), " lies outside the shape ",
                           snapshot.layout->metadata.shape, ", as an unfinished append leaves it"));
    }
    if (misspelt.count > 0) {
      findings_.add(
          Severity::warning, "stray", path, misspelt.example,
          concat("this chunk", misspelt.others(), " is never read, since the array's keys are spelled like ",
                 print_chunk_key(Shape(snapshot.layout->metadata.rank()), snapshot.key_style)));
    }
  }

  std::shared_ptr<Hierarchy> hierarchy_;
  Store& store_;
  Findings& findings_;
  Meter& meter_;
  Mutex mutex_;
  Survey survey_;
  bool is_being_replaced_ = false;
};

}  // namespace

Survey survey_store(const std::shared_ptr<Hierarchy>& hierarchy, const std::string& root, Findings& findings,
                    Meter& meter) {
  return Surveyor(hierarchy, findings, meter).run(root);
}

}  // namespace zarr::core
