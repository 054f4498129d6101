#include "store/deletion.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "store/local/file.h"
#include "store/local/folder.h"

namespace zarr::core {
namespace {

constexpr size_t most_named = 5;
// A home folder must not be searched to its end.
constexpr size_t most_counted = 10000;

// Some keys: how many there are, and the first few.
struct KeyTally {
  void add(std::string_view folder, std::string_view name) {
    if (count++ < most_named) examples.push_back(join_key(folder, name));
  }
  void add(const KeyTally& other) {
    for (const std::string& key : other.examples) {
      if (examples.size() < most_named) examples.push_back(key);
    }
    count += other.count;
    has_first_chunk = has_first_chunk || other.has_first_chunk;
  }

  size_t count = 0;
  std::vector<std::string> examples;
  bool has_first_chunk = false;
};

// How a chunk key is spelled, from some folder above it.
struct KeyForm {
  size_t rank;
  bool is_prefixed = false;  // by "c"
  bool is_dotted = false;

  bool is_one_name() const { return is_dotted || rank == (is_prefixed ? 0 : 1); }
  auto fields() const { return std::tie(rank, is_prefixed, is_dotted); }
  bool operator<(const KeyForm& other) const { return fields() < other.fields(); }
  bool operator==(const KeyForm&) const = default;
};

// A node below a folder, with no other node between them.
struct Nested {
  std::string folder;
  KeyTally keys;   // its metadata file, or the chunks of an array that has lost that
  int format = 0;  // 0 if there is no telling
};

// What lies below a folder, and is not yet known to belong there.
struct Unjudged {
  std::map<KeyForm, KeyTally> chunks;
  std::vector<Nested> nodes;
};

// No writer pads an index with zeros, but people do so with dates.
bool is_index_text(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos &&
         (text.size() == 1 || text[0] != '0');
}

std::optional<KeyForm> form_of_file(std::string_view name) {
  if (name == "c") return KeyForm{0, true};
  KeyForm form{0, name.starts_with("c."), name.find('.') != std::string_view::npos};
  for (size_t at = form.is_prefixed ? 2 : 0; at <= name.size(); ++form.rank) {
    const size_t end = std::min(name.find('.', at), name.size());
    if (!is_index_text(name.substr(at, end - at))) return std::nullopt;
    at = end + 1;
  }
  return form;
}

bool is_disposable(const Entry& entry) {
  const std::string& name = entry.name;
  if (entry.is_link || name == replacing_marker || name == copy_folder || is_writers_name(name) ||
      is_temporary_name(name) || is_name_of_turn(name))
    return true;
  if (entry.is_folder) return name == "__MACOSX" || (name.starts_with('.') && name.ends_with(pending_suffix));
  return is_litter_name(name) || is_leftover_name(name) || is_nczarr_name(name) || is_held_open_name(name);
}

// What the metadata files in one folder describe.
struct Described {
  bool is_damaged = false;
  bool is_torn = false;    // It is no JSON at all, as after a crash.
  std::set<size_t> ranks;  // none for a group
};

Json read_document(Store& store, const std::string& key) {
  Json document;
  store.retry_if_replaced(key, [&] {
    const auto value = store.open(key);
    if (value && value->size() <= Json::max_bytes) document = Json::parse(as_text(value->whole()));
  });
  return document;
}

// Whether the consolidated metadata of `group` names the node at `path` below it.
bool is_consolidated_in(Store& store, const std::string& group, const std::string& path, int format) {
  try {
    if (format != 2) {
      const Json document = read_document(store, join_key(group, v3_metadata_file));
      return document.at("consolidated_metadata").at("metadata").find(path) != nullptr;
    }
    const Json document = read_document(store, join_key(group, v2_consolidated_file));
    const Json& listed = document.at("metadata");
    return listed.find(join_key(path, v2_group_file)) != nullptr ||
           listed.find(join_key(path, v2_array_file)) != nullptr;
  } catch (const Error& error) {
    if (!error.is_unreadable() && error.kind() != Kind::limit) throw;
    return false;
  }
}

Described read_described(Store& store, const std::vector<std::string>& keys) {
  Described described;
  for (const std::string& key : keys) {
    bool is_json = false;
    try {
      const Json document = read_document(store, key);
      is_json = document.is_object();
      if (document.get("node_type") == "group") continue;
      const Json& shape = document.at("shape");
      described.ranks.insert(shape.is_number() ? 1 : shape.list().size());
    } catch (const Error& error) {
      if (!error.is_unreadable() && error.kind() != Kind::limit) throw;
      described.is_damaged = true;
      described.is_torn = !is_json;
    }
  }
  return described;
}

// Invariant: each key that has been listed is accepted, foreign, or waits in an Unjudged.
class ForeignSearch {
 public:
  ForeignSearch(Store& store, const std::string& top) : store_(store), top_(top) {}

  KeyTally run(bool is_marked) && {
    if (!store_.traits().is_folder) {
      // One deep listing costs a bucket far less than one for each folder.
      store_.walk(top_, false, [&](const std::string& key, int64_t) { keys_.push_back(key); });
      std::sort(keys_.begin(), keys_.end());
    } else if (!top_.empty() && store_.location(top_) !=
                                    join_key(store_.location(std::string(parent_of(top_))), name_of(top_))) {
      return {};  // It is a link.
    } else if (const auto info =
                   store_.with_error_context(top_, [&] { return file_info(store_.location(top_)); });
               info && !info->is_folder) {
      foreign_.add("", top_);
    }
    visit(top_, is_marked);
    std::vector<Described> described(doubts_.size());
    store_.for_each(doubts_.size(),
                    [&](size_t i) { described[i] = read_described(store_, doubts_[i].files); });
    for (size_t i = 0; i < doubts_.size(); ++i) judge(doubts_[i], described[i]);
    return std::move(foreign_);
  }

 private:
  // A node whose metadata must be read.
  struct Doubt {
    std::string folder;
    int format;  // as in Nested
    std::vector<std::string> files;
    Unjudged below;
    bool is_marked;
  };

  std::vector<Entry> entries_in(const std::string& folder) const {
    if (store_.traits().is_folder) return store_.list(folder);
    const std::string prefix = prefix_of(folder);
    std::vector<Entry> entries;
    for (auto at = std::lower_bound(keys_.begin(), keys_.end(), prefix);
         at != keys_.end() && at->starts_with(prefix);) {
      const size_t slash = at->find('/', prefix.size());
      entries.push_back({at->substr(prefix.size(), slash - prefix.size()), slash != std::string::npos});
      at = slash == std::string::npos
               ? at + 1
               : std::lower_bound(at, keys_.end(),
                                  concat(prefix, entries.back().name, static_cast<char>('/' + 1)));
    }
    return entries;
  }

  // Returns what only the folders above can judge. `is_marked` says that a marker lies above: libzarr was
  // deleting or copying there, so chunks may well lack their metadata.
  Unjudged visit(const std::string& folder, bool is_marked) {
    const std::vector<Entry> entries = entries_in(folder);
    const auto has = [&](std::string_view name) {
      return std::any_of(entries.begin(), entries.end(), [&](const Entry& one) { return one.name == name; });
    };
    is_marked = is_marked || has(replacing_marker) || has(copy_folder);
    Unjudged below;
    std::vector<std::string> declaring;
    bool was_node = folder == top_;
    for (const Entry& entry : entries) {
      if (foreign_.count > most_counted) return {};
      const std::string& name = entry.name;
      if (!entry.is_folder && is_metadata_file_name(name)) {
        was_node = true;
        if (name != v2_attributes_file && name != v2_consolidated_file)
          declaring.push_back(join_key(folder, name));
      } else if (is_disposable(entry)) {
        was_node = was_node || is_writers_name(name);
      } else if (entry.is_folder) {
        add_subfolder(join_key(folder, name), visit(join_key(folder, name), is_marked), is_marked, below);
      } else if (const auto form = form_of_file(name)) {
        KeyTally& alike = below.chunks[*form];
        alike.add(folder, name);
        alike.has_first_chunk = alike.has_first_chunk || name.find_first_not_of("c0.") == std::string::npos;
      } else {
        foreign_.add(folder, name);
      }
    }
    if (declaring.empty()) {
      if (!was_node) return below;
      if (folder == top_) {
        const Doubt top{folder, 0, {}, std::move(below), is_marked};
        folder.empty() ? judge_stray_root(top, false) : judge_members(top);
        return {};
      }
      for (const auto& alike : below.chunks) below.nodes.push_back({folder, alike.second});
      return {{}, std::move(below.nodes)};
    }
    const int format = !has(v3_metadata_file) ? 2 : declaring.size() == 1 ? 3 : 0;
    Nested self{folder, {}, format};
    self.keys.add("", declaring[0]);
    const bool is_v2_group = declaring.size() == 1 && has(v2_group_file);
    if (is_v2_group) {
      judge({folder, format, std::move(declaring), std::move(below), is_marked}, {});
    } else if (!is_evident(below, has(v2_array_file))) {
      std::erase(declaring, join_key(folder, v2_group_file));
      doubts_.push_back({folder, format, std::move(declaring), std::move(below), is_marked});
    }
    return {{}, {std::move(self)}};
  }

  void add_subfolder(const std::string& folder, const Unjudged& inner, bool is_marked, Unjudged& outer) {
    const std::string_view name = name_of(folder);
    outer.nodes.insert(outer.nodes.end(), inner.nodes.begin(), inner.nodes.end());
    for (const auto& [form, keys] : inner.chunks) {
      if (form.is_dotted || form.is_prefixed || (name != "c" && !is_index_text(name))) {
        if (is_lost_array(form, keys, is_marked)) {
          outer.nodes.push_back({folder, keys});
        } else {
          foreign_.add(keys);
        }
        continue;
      }
      KeyTally& alike = outer.chunks[name == "c" ? KeyForm{form.rank, true} : KeyForm{form.rank + 1}];
      const bool had_first_chunk = alike.has_first_chunk;
      alike.add(keys);
      if (name != "0" && name != "c") alike.has_first_chunk = had_first_chunk;
    }
  }

  // The usual array, whose metadata is not worth a request.
  static bool is_evident(const Unjudged& below, bool is_v2_array) {
    if (!below.nodes.empty() || below.chunks.size() > 1) return false;
    if (below.chunks.empty()) return true;
    const auto& [form, keys] = *below.chunks.begin();
    return is_v2_array ? keys.has_first_chunk : form.is_prefixed && !form.is_one_name();
  }

  // Without any sign of an array, files such as runs/0 and runs/1 are somebody's. A killed run may have
  // left the chunks of a coordinate, which are stored before its metadata.
  static bool is_lost_array(const KeyForm& form, const KeyTally& keys, bool is_marked) {
    return is_marked || (keys.has_first_chunk && (form.is_dotted || keys.count == 1)) ||
           (form.is_prefixed && form.rank > 0);
  }

  void judge(const Doubt& node, const Described& described) {
    if (described.is_damaged) {
      const bool may_be_stray = node.folder.empty() && node.format == 3;
      return may_be_stray ? judge_stray_root(node, described.is_torn) : judge_members(node);
    }
    const auto& ranks = described.ranks;
    // An array has no members, so nodes in its folder are stores of their own.
    if (ranks.empty()) {
      judge_members(node);
    } else {
      for (const Nested& nested : node.below.nodes) foreign_.add(nested.keys);
    }
    for (const auto& [form, keys] : node.below.chunks) {
      const bool is_scalar =
          ranks.contains(0) && form == KeyForm{1} && keys.count == 1 && keys.has_first_chunk;
      if (ranks.empty() && !form.is_one_name()) {
        if (!is_lost_array(form, keys, node.is_marked)) foreign_.add(keys);
      } else if (!ranks.contains(form.rank) && !is_scalar) {
        foreign_.add(keys);
      }
    }
  }

  static bool is_member(const Nested& nested, const Doubt& group) {
    return parent_of(nested.folder) == group.folder && !has_other_format(nested, group);
  }

  static bool has_other_format(const Nested& nested, const Doubt& group) {
    return nested.format != 0 && group.format != 0 && nested.format != group.format;
  }

  bool is_consolidated(const Nested& nested, const Doubt& group) const {
    const auto is_in = [&](const std::string& folder) {
      return is_consolidated_in(store_, folder, std::string(relative_to(nested.folder, folder)),
                                nested.format);
    };
    return is_in(group.folder) || (!group.folder.empty() && is_in(""));
  }

  // Finds the separate stores in a group's folder.
  void judge_members(const Doubt& group) {
    if (group.is_marked) return;
    for (const Nested& nested : group.below.nodes) {
      if (!nested.folder.ends_with(".zarr")) {
        if (parent_of(nested.folder) != group.folder && has_other_format(nested, group))
          foreign_.add(nested.keys);
        continue;
      }
      // A working folder becomes a group as soon as a program is pointed at it by mistake.
      const bool may_be_working_folder = group.folder.empty() && !store_.location("").ends_with(".zarr");
      const bool is_reached = !group.files.empty() && is_member(nested, group) && !may_be_working_folder;
      if (!is_reached && !is_consolidated(nested, group)) foreign_.add(nested.keys);
    }
  }

  // No file declares the root, so it may be a working folder that holds a stray metadata file.
  void judge_stray_root(const Doubt& root, bool is_torn) {
    if (root.is_marked) return;
    for (const auto& [form, keys] : root.below.chunks) {
      if (!keys.has_first_chunk && (!form.is_prefixed || form.rank == 0)) foreign_.add(keys);
    }
    for (const Nested& nested : root.below.nodes) {
      const bool is_vouched_for = is_torn || nested.keys.has_first_chunk;
      if (is_vouched_for && is_member(nested, root) && !nested.folder.ends_with(".zarr")) continue;
      if (!is_consolidated(nested, root)) foreign_.add(nested.keys);
    }
  }

  Store& store_;
  const std::string& top_;
  std::vector<std::string> keys_;  // sorted; a folder's store is listed as the search goes instead
  std::vector<Doubt> doubts_;
  KeyTally foreign_;
};

}  // namespace

bool marks_zarr(const Entry& entry) {
  return entry.is_folder ? entry.name == copy_folder
                         : is_metadata_file_name(entry.name) || entry.name == replacing_marker;
}

bool holds_only_zarr(Store& store, const std::string& folder) {
  return ForeignSearch(store, folder).run(false).count == 0;
}

void require_only_zarr(Store& store, const std::string& folder, bool was_interrupted) {
  KeyTally foreign = ForeignSearch(store, folder).run(was_interrupted);
  if (foreign.count == 0) return;
  for (std::string& key : foreign.examples)
    key = std::string(key == folder ? name_of(key) : relative_to(key, folder));
  const bool is_one = foreign.count == 1;
  store.fail(Kind::exists, folder, "it holds ", list_names(std::move(foreign.examples), foreign.count),
             ", which ", is_one ? "is" : "are", " no part of a Zarr store, so nothing was deleted; move ",
             is_one ? "that" : "those", " away, or name another place");
}

void erase_checked_folder(Store& store, const std::string& folder) {
  // A folder vanishes at once, and a kill takes a private store's changes with it.
  if (!store.traits().is_folder && !store.traits().is_private)
    store.put(join_key(folder, replacing_marker), Bytes());
  store.erase_folder(folder);
}

std::string list_names(std::vector<std::string> names, size_t count) {
  names.resize(std::min(names.size(), most_named));
  std::sort(names.begin(), names.end());
  for (std::string& name : names) name = concat('"', escape_controls(name), '"');
  if (count > names.size())
    names.push_back(concat(count > most_counted ? "at least " : "", count - names.size(), " more"));
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : concat(join(names, ", "), " and ", last);
}

std::string list_names(const std::vector<Entry>& entries) {
  std::vector<std::string> names(std::min(entries.size(), most_named));
  for (size_t i = 0; i < names.size(); ++i) names[i] = entries[i].name;
  return list_names(std::move(names), entries.size());
}

}  // namespace zarr::core
