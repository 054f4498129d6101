#include "copy/target.h"

#include <map>
#include <set>

#include "base/first_failure.h"
#include "chunks/stored_set.h"
#include "copy/part.h"
#include "store/local/directory.h"
#include "store/local/file.h"
#include "store/local/folder.h"
#include "store/open.h"
#include "tree/tree.h"

namespace zarr::core {
namespace {

std::string local_scratch(const Journal& journal) {
  return join_key(journal.temporary, "zarr-copy-" + journal.id);
}

void remove_local_scratch(const Journal& journal) {
  if (journal.temporary.empty()) return;
  in_context(escape_controls(journal.temporary), [&] { remove_folder(local_scratch(journal)); });
}

bool is_local_folder(const std::string& path) {
  return in_context(escape_controls(path), [&] { return file_info(path).value_or(FileInfo()).is_folder; });
}

// Without what belongs to nobody.
std::vector<Entry> entries_of(Store& store, const std::string& path) {
  std::vector<Entry> entries = store.list(path);
  std::erase_if(entries,
                [](const Entry& entry) { return is_litter_name(entry.name) || entry.name == copy_folder; });
  return entries;
}

// A crash leaves a file that is no JSON at all.
std::optional<NodeRecord> find_unless_damaged(Store& store, const std::string& path) {
  try {
    return Catalog(store).find_declared(path);
  } catch (const Error& error) {
    if (error.kind() != Kind::corrupt) throw;
    return std::nullopt;
  }
}

// xarray would no longer open a group in which a dimension has two lengths.
void check_shared_dimensions(const Store& store, const std::string& path,
                             const std::vector<CopiedNode>& nodes,
                             const std::vector<std::optional<Shape>>& shapes_there) {
  std::map<std::pair<std::string_view, std::string_view>, int64_t> lengths;  // by group and dimension
  for (const bool is_there : {true, false}) {
    for (size_t i = 0; i < nodes.size(); ++i) {
      const auto& array = nodes[i].array;
      const auto& there = shapes_there[i];
      if (!array || there.has_value() != is_there) continue;
      const ArrayMetadata& metadata = array->layout->metadata;
      for (size_t axis = 0; axis < metadata.rank(); ++axis) {
        const std::string& dimension = metadata.dimension_names[axis];
        const std::pair<std::string_view, std::string_view> key(parent_of(nodes[i].name), dimension);
        if (dimension.empty()) continue;
        if (there) {
          if (there->size() == metadata.rank() && (*there)[axis] != metadata.shape[axis])
            lengths[key] = (*there)[axis];
        } else if (const auto found = lengths.find(key);
                   found != lengths.end() && found->second != metadata.shape[axis]) {
          store.fail(Kind::exists, join_key(path, nodes[i].name), "its dimension ", quote(dimension),
                     " would have the length ", metadata.shape[axis], ", but has ", found->second,
                     " in the arrays that are skipped; choose a region, or replace them");
        }
      }
    }
  }
}

// With `may_be_absent` an absent store is not created, and an empty one stands in.
std::shared_ptr<Hierarchy> open_target(const CopyRequest& request, bool may_be_absent, bool& is_absent) {
  if (!request.target_url) throw Error(Kind::invalid_argument, "the copy has no target");
  const std::string& url = *request.target_url;
  const Settings settings = Settings::resolve(request.target_options);
  std::shared_ptr<Store> stand_in;
  if (const auto path = may_be_absent ? local_path(url) : std::nullopt; path && !path->empty())
    stand_in = in_context(escape_controls(url), [&] { return open_if_absent(*path, settings); });
  is_absent = stand_in != nullptr;
  return std::make_shared<Hierarchy>(is_absent ? stand_in : open_store(url, Mode::create_if_absent, settings),
                                     settings);
}

std::shared_ptr<Hierarchy> look_at_target(const CopyRequest& request) {
  bool is_absent = false;
  return request.target ? request.target : open_target(request, true, is_absent);
}

void require_apart(const Store& source, const std::string& source_path, const Store& target,
                   const std::string& target_path) {
  const std::string from = source.location(source_path);
  const std::string to = target.location(target_path);
  if (is_within(from, to) || is_within(to, from))
    source.fail(Kind::invalid_argument, source_path, "it overlaps the target ",
                quote(join_key(target.name(), target_path)), "; copy to another place");
}

}  // namespace

std::shared_ptr<Hierarchy> open_existing_target(const CopyRequest& request) {
  auto target = look_at_target(request);
  Store& store = target->store();
  const std::string& path = request.target_path;
  store.require_writable(path);
  require_apart(request.source->store(), request.source_path, store, path);
  for (const auto& source : request.further_sources)
    require_apart(source->store(), request.source_path, store, path);
  target->chunks().wait_for_commits();
  target->chunks().settle(path);
  const auto record = Catalog(store).find_declared(path);
  const auto journal = read_journal(store, path);
  // An update makes an array anew in that array's own folder, and goes on with that by itself.
  const bool is_updates_own = !request.append && record && record->kind == NodeKind::array;
  if (!journal || is_updates_own) return record ? target : nullptr;
  if (journal->is_merged || (journal->is_staged && record))
    store.fail(Kind::exists, path, "a copy to here was interrupted, or still runs; resume it first");
  return nullptr;
}

CopyRequest creating_request(CopyRequest request) {
  const auto target = look_at_target(request);
  // What an interrupted copy of another source has left gives way, unless it can be opened already.
  const bool holds_scraps = read_journal(target->store(), request.target_path) &&
                            !Catalog(target->store()).find_declared(request.target_path);
  request.append = false;
  request.resume = true;
  request.on_conflict = holds_scraps && request.variables.empty() ? OnConflict::replace : OnConflict::fail;
  return request;
}

CopyTarget::CopyTarget(const CopyRequest& request)
    : request_(request), path_(request.target_path), hierarchy_(request.target), journal_(new_journal()) {
  if (!hierarchy_) open(false);
  store().require_writable(path_);
  refuse_overlap(request.source->store(), request.source_path);
  if (store().traits().is_folder && !is_within(store().location(path_), store().location("")))
    refuse_link(path_);
  examine();
}

// The store removes no folder there, which would show only once the old node is half gone.
void CopyTarget::refuse_link(const std::string& path) const {
  store().fail(Kind::denied, path, "it lies behind a symbolic link that leaves the store; copy to ",
               quote(store().location(path)), " itself");
}

void CopyTarget::open(bool creates) { hierarchy_ = open_target(request_, !creates, is_absent_); }

std::string CopyTarget::name() const { return join_key(store().name(), path_); }

void CopyTarget::refuse_overlap(const Store& source, const std::string& source_path) const {
  require_apart(source, source_path, store(), path_);
}

void CopyTarget::refuse_unshared() const {
  store().fail(Kind::unsupported, path_,
               "the workers do not share this store; they need a common folder or a bucket");
}

void CopyTarget::examine() {
  const bool replaces = request_.on_conflict == OnConflict::replace;
  const Catalog catalog(store());
  for (std::string above = path_; !above.empty() && format_there_ == 0;) {
    above = std::string(parent_of(above));
    if (const auto group = catalog.find_declared(above)) format_there_ = group->format;
  }
  bool is_journal_lost = false;
  try {
    abandoned_ = read_journal(store(), path_);
  } catch (const Error& error) {
    starts_over_ = !replaces && request_.resume && store().traits().can_list;
    if (!(replaces || starts_over_) || !error.is_unreadable()) throw;
    abandoned_ = new_journal();
    is_journal_lost = true;
  }
  resumes_ = abandoned_ && request_.resume && !starts_over_;
  if (abandoned_ && !request_.resume && !replaces)
    store().fail(Kind::exists, path_,
                 "a copy to here was interrupted, or still runs; resume it, or replace it");

  const bool can_list = store().traits().can_list;
  const std::vector<Entry> entries = can_list ? entries_of(store(), path_) : std::vector<Entry>();
  const bool has_node = can_list ? std::any_of(entries.begin(), entries.end(), marks_zarr)
                                 : catalog.format_at_or_below(path_, 0) != 0;
  if (!abandoned_ && request_.resume && !has_node && !entries.empty()) {
    const std::vector<Entry> all = store().list(path_);
    starts_over_ =
        std::any_of(all.begin(), all.end(), [](const Entry& entry) { return entry.name == copy_folder; });
    if (starts_over_) abandoned_ = new_journal();
  }
  if (!abandoned_ && !entries.empty() && !has_node)
    store().fail(Kind::exists, path_, "it holds ", list_names(entries),
                 " and is not a Zarr node, so nothing is copied into it");
  if (!abandoned_ && has_node && request_.on_conflict == OnConflict::fail)
    store().fail(Kind::exists, path_,
                 "it already exists; to go on, choose to replace it or to skip what is there");
  if (replaces && !can_list && (has_node || (abandoned_ && !resumes_)))
    store().fail(Kind::unsupported, path_,
                 "the store cannot list its keys, so nothing in it can be replaced");
  const bool replaces_part = replaces && !request_.variables.empty();
  // Beside an interrupted copy lie only its own scraps, unless it added to a node or has yet to replace one.
  const bool may_hold_others =
      is_journal_lost ||
      (abandoned_ &&
       (abandoned_->is_merged || (abandoned_->is_staged && abandoned_->stage == Journal::Stage::chunks)));
  const bool merges = (replaces_part && may_hold_others) ||
                      (has_node && (request_.on_conflict == OnConflict::skip || replaces_part) &&
                       (!abandoned_ || find_unless_damaged(store(), path_)));
  if (merges || (resumes_ && abandoned_->is_part)) format_there_ = catalog.format_at_or_below(path_, 0);
  journal_.is_part = merges && replaces_part;
  journal_.is_staged = replaces && (!entries.empty() || journal_.is_part);
  holds_only_scraps_ = (journal_.is_staged || starts_over_) && !has_node && abandoned_ && !journal_.is_part &&
                       !abandoned_->is_staged && abandoned_->stage == Journal::Stage::chunks;
  journal_.is_merged = merges;

  const bool is_folder =
      store().traits().is_folder && !(is_absent_ && lower_case(store().name()).ends_with(".zip"));
  if (request_.workers.size > 1 && !is_folder && !request_.target &&
      local_path(request_.target_url.value_or("")))
    refuse_unshared();
  const bool is_shared = request_.workers.size > 1 && can_list;
  if (!request_.temporary.empty() || (!is_folder && !is_shared)) {
    const std::string folder = request_.temporary.empty() ? usual_temporary_folder() : request_.temporary;
    journal_.temporary = in_context(escape_controls(folder), [&] { return absolute_path(folder); });
  }
}

std::vector<bool> CopyTarget::admit(const std::vector<CopiedNode>& nodes) {
  std::string documents;
  for (const CopiedNode& node : nodes) {
    append_to(documents, concat(node.name, node.record.document.compact(), node.record.attributes.compact()));
    if (node.array) append_to(documents, node.array->offset);
    if (node.view) append_to(documents, node.view->positions_text());
    if (node.source && node.stored().store().traits().is_folder)
      refuse_overlap(node.stored().store(), node.source->path);  // it may be a link
    check_storable(store(), join_key(path_, node.name), node.record);
  }
  check_place(store(), path_, nodes[0].record.format);
  journal_.fingerprint = digest_of(concat(documents, request_.metadata_only ? "without values" : ""));
  const bool would_delete_more =
      journal_.is_part && abandoned_ && abandoned_->is_staged && !abandoned_->is_part;
  if (resumes_ && abandoned_ && abandoned_->fingerprint == journal_.fingerprint && !would_delete_more) {
    std::swap(journal_, *abandoned_);
    std::swap(journal_.temporary, abandoned_->temporary);  // this run's choice
    abandoned_->id = journal_.id;
  } else if (std::exchange(resumes_, false) &&
             (request_.on_conflict != OnConflict::replace || !store().traits().can_list)) {
    store().fail(
        Kind::exists, path_,
        "the interrupted copy here had another source or layout; repeat its settings, or replace it");
  }
  if (starts_over_ && !journal_.is_merged) require_own_metadata(nodes);
  std::vector<bool> skipped = choose_skipped(nodes);
  const bool joins_others = journal_.is_merged || request_.on_conflict == OnConflict::skip;
  if (joins_others && !journal_.skipped && !starts_over_ && (journal_.is_merged || !abandoned_))
    require_same_labels(request_, nodes, skipped, hierarchy_);
  replaced_ = journal_.is_part ? replaced_paths(request_, nodes, skipped) : std::vector{path_};
  const bool will_delete = (journal_.is_staged && !was_swapping()) || (holds_only_scraps_ && !resumes_);
  if (will_delete && request_.workers.leads()) {
    require_only_zarr_replaced();
    if (!journal_.is_part && journal_.stage == Journal::Stage::chunks) check_replaced_node(nodes[0]);
  }
  return skipped;
}

void CopyTarget::check_replaced_root(const CopiedNode& top) const {
  // The source may have been named as a folder in a larger store.
  Store& source = request_.source->store();
  const std::string node = Reach::around(source).outer_path(request_.source_path);
  if (node.empty() && !top.array) return;
  const Catalog catalog(store());
  const std::vector<std::string> members = catalog.members("");
  if (members.empty()) return;
  if (top.array || (catalog.format_at_or_below(node, 0) != 0 &&
                    Catalog(source).format_at_or_below(join_key(request_.source_path, node), 0) == 0))
    store().fail(Kind::exists, "", "the copy of ", node.empty() ? "an array" : quote(node),
                 " would replace the whole store, with ", list_names(members, members.size()),
                 "; give it a path in the target, or delete the store first");
}

// A copy of one node must not cost the nodes beside it, or leave them in disagreement.
void CopyTarget::check_replaced_node(const CopiedNode& top) const {
  if (path_.empty()) check_replaced_root(top);
  // Whoever prepared the nodes has checked them together.
  if (!top.array || request_.nodes) return;
  // The target may have been named as a folder in a group of a larger store.
  const Reach reach = Reach::around(store());
  const std::string path = reach.outer_path(path_);
  if (!path.empty() && Catalog(reach.store()).format_at_or_below(std::string(parent_of(path)), 0) != 0)
    require_lengths_of_group(reach.store(), path, top.array->layout->metadata);
}

void CopyTarget::require_only_zarr_replaced() const {
  for (const std::string& path : replaced_) {
    if (!store().traits().is_folder) {
      require_only_zarr(store(), path, abandoned_.has_value());
      continue;
    }
    // The top is emptied even if it is a link, while a variable that is a link is only removed.
    const std::string emptied = store().location(journal_.is_part ? std::string(parent_of(path)) : path);
    const std::string root = store().location("");
    if (!is_within(emptied, root)) refuse_link(path);
    require_only_zarr(store(), journal_.is_part ? path : std::string(relative_to(emptied, root)),
                      abandoned_.has_value());
  }
}

std::vector<bool> CopyTarget::choose_skipped(const std::vector<CopiedNode>& nodes) const {
  std::vector<bool> skipped(nodes.size());
  if (!journal_.is_merged) return skipped;
  if (!journal_.skipped)
    return journal_.is_part ? find_kept_nodes(request_, nodes, hierarchy_) : find_skipped(nodes);
  // By now some of the copy's own nodes may have their metadata.
  for (const int64_t number : *journal_.skipped) {
    if (static_cast<size_t>(number) < skipped.size()) skipped[number] = true;
  }
  return skipped;
}

// The lost journal may have been that of a copy which left these nodes alone.
void CopyTarget::require_own_metadata(const std::vector<CopiedNode>& nodes) const {
  for (const CopiedNode& node : nodes) {
    const std::string path = join_key(path_, node.name);
    const auto there = find_unless_damaged(store(), path);
    if (!there || (there->kind == node.record.kind && there->attributes == node.record.attributes &&
                   (!node.array || there->document == node.record.document)))
      continue;
    store().fail(
        Kind::exists, path,
        "it differs from the copy, whose journal is damaged; choose to replace it or to skip what is there");
  }
}

// Each node before its members and its chunks, so that nothing opens half erased.
void CopyTarget::erase_nodes(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (skipped[i]) continue;
    store().erase(join_key(join_key(path_, nodes[i].name), nodes[i].record.metadata_file_name()));
    if (nodes[i].array) erase_chunks(nodes[i]);
  }
}

void CopyTarget::erase_chunks(const CopiedNode& node) {
  const ArraySnapshot array = snapshot_of(node);
  const Shape& shape = array.layout->metadata.shape;
  in_batches(find_stored_chunks(array, {Shape(shape.size()), shape}).chunks, 4096,
             [&](const std::vector<Shape>& chunks) {
               store().for_each(chunks.size(), [&](size_t i) { store().erase(array.key_of(chunks[i])); });
             });
}

std::vector<bool> CopyTarget::find_skipped(const std::vector<CopiedNode>& nodes) const {
  std::vector<char> skipped(nodes.size());
  std::vector<std::optional<Shape>> shapes(nodes.size());
  store().for_each(nodes.size(), [&](size_t i) {
    const std::string path = join_key(path_, nodes[i].name);
    const auto there =
        starts_over_ ? find_unless_damaged(store(), path) : Catalog(store()).find_declared(path);
    if (there && (there->kind != nodes[i].record.kind || there->format != nodes[i].record.format)) {
      store().fail(Kind::exists, path, there->kind == NodeKind::array ? "an array" : "a group", " of format ",
                   there->format, " is here, which does not suit the copy");
    }
    skipped[i] = there ? 1 : 0;
    if (there && there->kind == NodeKind::array)
      shapes[i] = store().with_error_context(
          path, [&] { return parse_array(there->document, there->attributes).shape; });
    if (!there && !starts_over_ &&
        !is_vacant(store(), path, nodes[i].record, resumes_ ? Orphans::ignore : Orphans::refuse))
      store().fail(Kind::exists, path, "a group is here, which does not suit the copy");
  });
  check_shared_dimensions(store(), path_, nodes, shapes);
  return {skipped.begin(), skipped.end()};
}

bool CopyTarget::admit_versions(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped,
                                std::vector<std::string> versions) {
  journal_.versions.resize(nodes.size());
  for (size_t i = 0; resumes_ && i < nodes.size(); ++i) {
    if (!nodes[i].array || skipped[i] || (!versions[i].empty() && versions[i] == journal_.versions[i]))
      continue;
    outdated_.insert(i);
    if (journal_.stage == Journal::Stage::chunks) continue;
    // Readers may already see these chunks, so they cannot be made again where they are.
    if (request_.on_conflict == OnConflict::replace && store().traits().can_list) return false;
    store().fail(Kind::exists, join_key(path_, nodes[i].name),
                 "the source may have changed since the interrupted copy here had all its values; replace "
                 "the nodes that it copied");
  }
  journal_.versions = std::move(versions);
  return true;
}

std::string CopyTarget::scratch_name() const {
  return journal_.temporary.empty() ? join_key(name(), copy_folder) : journal_.temporary;
}

void CopyTarget::begin(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped,
                       bool needs_scratch) {
  const WorkerGroup& workers = request_.workers;
  const std::string id = workers.share([&] {
    if (!workers.leads()) return std::string();
    if (needs_scratch && !journal_.temporary.empty() && !is_local_folder(journal_.temporary))
      throw Error(Kind::not_found, escape_controls(journal_.temporary),
                  ": there is no such folder for the temporary store");
    if (is_absent_) open(true);
    hierarchy_->chunks().settle(path_);
    if (abandoned_ && (abandoned_->temporary != journal_.temporary || !resumes_))
      remove_local_scratch(*abandoned_);
    // These come before the journal, which would vouch for the chunks that are there.
    if (starts_over_ && holds_only_scraps_) clear_old_node();
    if (starts_over_) erase_nodes(nodes, skipped);
    for (const size_t node : outdated_) erase_chunks(nodes[node]);
    if (!outdated_.empty()) {
      remove_local_scratch(journal_);
      if (store().traits().can_list) store().erase_folder(inner_scratch());
    }
    if (was_swapping()) {
      place_staged_chunks();
      journal_.is_staged = false;
    }
    write_journal();
    if (abandoned_ && store().traits().can_list) {
      for (const Entry& entry : store().list(join_key(path_, copy_folder))) {
        if (entry.is_folder && entry.name != journal_.id)
          store().erase_folder(join_key(path_, join_key(copy_folder, entry.name)));
      }
    }
    if (holds_only_scraps_ && !resumes_ && !starts_over_) clear_old_node();
    if (needs_scratch && !journal_.temporary.empty())
      in_context(escape_controls(journal_.temporary), [&] { make_private_folder(local_scratch(journal_)); });
    return journal_.id;
  })[0];
  workers.together([&] {
    if (workers.leads()) return;
    journal_.id = id;
    if (was_swapping()) journal_.is_staged = false;
    if (is_absent_) open(true);
    if (store().traits().is_folder) store().list(path_);  // so that NFS forgets that the journal was absent
    if (read_journal(store(), path_).value_or(Journal()).id != id) refuse_unshared();
    if (needs_scratch && !journal_.temporary.empty() && !is_local_folder(local_scratch(journal_)))
      throw Error(Kind::unsupported, escape_controls(journal_.temporary),
                  ": the workers do not share this folder");
  });
}

ArraySnapshot CopyTarget::snapshot_of(const CopiedNode& node) const {
  const auto& layout = node.array->layout;
  return {&hierarchy_->chunks(), join_key(journal_.is_staged ? staging() : path_, node.name), layout,
          layout->metadata.keys};
}

std::vector<ArraySnapshot> CopyTarget::places_of(const CopiedNode& node) const {
  std::vector<ArraySnapshot> places{snapshot_of(node)};
  if (was_swapping()) places.emplace_back(snapshot_of(node)).path = join_key(path_, node.name);
  return places;
}

Scratch CopyTarget::scratch() const {
  if (journal_.temporary.empty()) return {hierarchy_, inner_scratch()};
  return {std::make_shared<Hierarchy>(open_directory(local_scratch(journal_), Mode::update, settings()),
                                      settings()),
          ""};
}

void CopyTarget::write_journal() {
  // Whoever took the journal has taken this copy's chunks too.
  if (has_journal_ && read_journal(store(), path_).value_or(Journal()).id != journal_.id)
    store().fail(Kind::io, path_, "another copy has taken this place meanwhile, or it was deleted");
  core::write_journal(store(), path_, journal_);
  has_journal_ = true;
  noted_at_ = std::chrono::steady_clock::now();
}

void CopyTarget::checkpoint() {
  if (has_journal_ && std::chrono::steady_clock::now() - noted_at_ > std::chrono::seconds(1)) write_journal();
}

void CopyTarget::refresh_groups_above(FunctionRef<bool(std::string_view)> shows) {
  const Extent extent = store().traits().can_list ? Extent::all_below : Extent::node;
  ChangedNodes changed;
  for (const std::string& path : replaced_) changed[path] = {extent};
  refresh_consolidated(Reach::around(store()), changed, Claims(path_), [&](const std::string& path, Json&) {
    const bool is_above =
        journal_.is_part && std::none_of(changed.begin(), changed.end(),
                                         [&](const auto& node) { return is_within(path, node.first); });
    return is_above || !is_within(path, path_) || shows(relative_to(path, path_));
  });
}

void CopyTarget::place_staged_chunks() {
  if (!journal_.is_part) return store().merge_folder(staging(), path_);
  for (const std::string& path : replaced_) {
    const std::string staged = join_key(staging(), relative_to(path, path_));
    if (!store().traits().is_folder || !store().list(path).empty()) {
      store().merge_folder(staged, path);
    } else if (!store().list(staged).empty()) {
      store().move_folder(staged, path);
    }
  }
}

void CopyTarget::clear_old_node() {
  // A crash may have damaged it.
  if (abandoned_ && !journal_.is_part) store().erase(join_key(path_, v2_consolidated_file));
  // Or they would go on showing it, with absent chunks.
  refresh_groups_above([](std::string_view) { return false; });
  if (journal_.is_part)
    return store().for_each(replaced_.size(), [&](size_t i) { store().erase_folder(replaced_[i]); });
  std::vector<Entry> entries = entries_of(store(), path_);
  std::stable_partition(entries.begin(), entries.end(), marks_zarr);
  const auto folders = std::stable_partition(entries.begin(), entries.end(),
                                             [](const Entry& entry) { return !entry.is_folder; });
  const auto chunks = std::find_if_not(entries.begin(), folders, marks_zarr);
  for (auto entry = entries.begin(); entry != chunks; ++entry) store().erase(join_key(path_, entry->name));
  const std::span<const Entry> rest(chunks, entries.end());
  store().for_each(rest.size(), [&](size_t i) {
    const std::string key = join_key(path_, rest[i].name);
    if (rest[i].is_folder) return store().erase_folder(key);
    store().erase(key);
  });
}

// The deepest first, so that a group which opens has all its members.
void CopyTarget::write_metadata_files(const std::vector<CopiedNode>& nodes,
                                      const std::vector<bool>& skipped) {
  std::map<size_t, std::vector<const CopiedNode*>, std::greater<>> levels;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!skipped[i]) levels[i == 0 ? 0 : split(nodes[i].name, '/').size()].push_back(&nodes[i]);
  }
  for (const auto& level : levels) {
    store().for_each(level.second.size(), [&](size_t i) {
      const CopiedNode& node = *level.second[i];
      const NodeRecord& record = node.record;
      const std::string path = join_key(path_, node.name);
      if (abandoned_) remove_leftovers(node);
      // It may be damaged, and is made anew.
      if (abandoned_ && record.format == 2 && !node.array)
        store().erase(join_key(path, v2_consolidated_file));
      if (record.format == 2 && !record.attributes.object().empty())
        store().put(join_key(path, v2_attributes_file), as_bytes(print_metadata_file(record.attributes)));
      store().put(join_key(path, record.metadata_file_name()),
                  as_bytes(print_metadata_file(record.document)));
    });
  }
}

// What a killed run was writing, or the old node that it was removing.
void CopyTarget::remove_leftovers(const CopiedNode& node) {
  const std::string path = join_key(path_, node.name);
  if (!node.array || !store().traits().is_folder) return store().remove_leftovers(path);
  for (const std::string& name :
       store().with_error_context(path, [&] { return find_temporaries(store().location(path)); }))
    store().remove_leftovers(join_key(path, parent_of(name)));
}

void CopyTarget::finish(const std::vector<CopiedNode>& nodes, const std::vector<bool>& skipped) {
  const auto enter = [&](Journal::Stage stage) {
    journal_.stage = stage;
    write_journal();
  };
  if (journal_.is_merged) {
    Shape& numbers = journal_.skipped.emplace();
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (skipped[i]) numbers.push_back(static_cast<int64_t>(i));
    }
  }
  if (journal_.is_staged && !was_swapping()) {
    write_journal();               // which fails if another copy has taken the place
    require_only_zarr_replaced();  // The copy may have taken hours.
    withdraw_from_runs(hierarchy_, replaced_);
  }
  if (journal_.stage == Journal::Stage::chunks)
    enter(journal_.is_staged ? Journal::Stage::clearing : Journal::Stage::placing);
  if (journal_.stage == Journal::Stage::clearing) {
    clear_old_node();
    enter(Journal::Stage::placing);
  }
  if (journal_.is_staged) place_staged_chunks();

  write_metadata_files(nodes, skipped);
  if (journal_.is_merged) record_added_variables(nodes, skipped, hierarchy_, path_);
  if (journal_.is_part) record_new_lengths(request_, nodes, skipped, hierarchy_);
  const Claims claims(path_);
  const NodeRecord group = NodeRecord::new_group(nodes[0].record.format);
  for (std::string above = path_; !above.empty();) {
    above = std::string(parent_of(above));
    if (!Catalog(store()).find_declared(above))
      store().create(join_key(above, group.metadata_file_name()),
                     as_bytes(print_metadata_file(group.document)), claims.guard_for(above));
  }
  const bool can_list = store().traits().can_list;
  std::set<std::string_view> hidden;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].is_hidden() && !skipped[i]) hidden.insert(nodes[i].name);
  }
  refresh_groups_above([&](std::string_view name) { return !hidden.contains(name); });
  const Amend amend = [&](const std::string& path, Json&) {
    return !is_within(path, path_) || !hidden.contains(relative_to(path, path_));
  };
  for (size_t i = 0; can_list && settings().consolidated != false && i < nodes.size(); ++i) {
    // What stays may have steps that are stored but not committed, so only the new nodes are published.
    if (nodes[i].is_consolidated && !(journal_.is_part && skipped[i]))
      consolidate(store(), join_key(path_, nodes[i].name), claims, amend);
  }

  remove_local_scratch(journal_);
  if (can_list) {
    store().erase_folder(own_folder());
    store().erase_folder(join_key(path_, copy_folder));
  } else {
    store().erase(join_key(path_, copy_journal));
  }
  has_journal_ = false;
  hierarchy_->flush();
}

void CopyTarget::suspend() noexcept {
  if (!has_journal_) return;
  FirstFailure ignored;
  ignored.attempt([&] {
    remove_local_scratch(journal_);
    if (journal_.temporary.empty()) store().erase_folder(scratch().folder);
  });
  ignored.attempt([&] { write_journal(); });
  ignored.attempt([&] { store().flush(); });
}

}  // namespace zarr::core
