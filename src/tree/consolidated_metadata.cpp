#include "tree/consolidated_metadata.h"

#include "base/scope_exit.h"

namespace zarr::core {

std::shared_ptr<const MetadataFiles> ConsolidatedMetadata::load() {
  const StoreTraits& traits = store_.traits();
  // A writer must see its own changes, and where the nodes' own files are cheap to read they are the truth.
  if (traits.writable || settings_.consolidated == false) return nullptr;
  const bool worthwhile = settings_.consolidated == true || traits.requests_in_flight > 0 || !traits.can_list;
  const auto has = [&](std::string_view name) { return store_.contains(std::string(name)); };
  if (!worthwhile && (has(v3_metadata_file) || has(v2_group_file) || has(v2_array_file))) return nullptr;
  auto documents = read_consolidated(store_);
  if (!documents && settings_.consolidated == true) {
    store_.fail(Kind::not_found, "",
                "it has no consolidated metadata, which the option consolidated=true asks for");
  }
  return documents;
}

std::shared_ptr<const MetadataFiles> ConsolidatedMetadata::for_reading() {
  {
    const std::lock_guard lock(mutex_);
    if (read_) return *read_;
  }
  const auto start = std::chrono::steady_clock::now();
  auto documents = load();
  const std::lock_guard lock(mutex_);
  read_ = documents;
  read_at_ = start;
  return documents;
}

std::optional<std::chrono::steady_clock::time_point> ConsolidatedMetadata::read_at() {
  const std::lock_guard lock(mutex_);
  return read_ && *read_ ? std::optional(read_at_) : std::nullopt;
}

std::shared_ptr<KeptConsolidated> ConsolidatedMetadata::kept(bool look_again) {
  std::unique_lock lock(mutex_);
  auto known = kept_;
  lock.unlock();
  if (known && !look_again) return known;
  const Reach reach = Reach::around(store_);
  if (known && reach.folder() == known->reach().folder()) return known;
  known = std::make_shared<KeptConsolidated>(reach);
  lock.lock();
  return kept_ = known;
}

// Returns whether any of them was listed.
bool ConsolidatedMetadata::withhold_in(const Reach& reach, const std::vector<std::string>& paths,
                                       Extent extent, FunctionRef<void()> change) {
  std::map<std::string, Json> taken = withdraw_consolidated(reach, paths, claims_);
  change();
  // Another writer may have listed them meanwhile, as they were.
  if (taken.empty()) taken = withdraw_consolidated(reach, paths, claims_);
  if (taken.empty()) return false;
  ChangedNodes nodes;
  for (const std::string& path : paths) nodes[path] = {.extent = extent, .withdrawn = taken[path]};
  const KeyLock one_refresh = lock_refreshes();
  refresh_consolidated(reach, nodes, claims_, {});
  return true;
}

void ConsolidatedMetadata::withhold(const std::vector<std::string>& paths, Extent extent,
                                    FunctionRef<void()> change) {
  const auto known = kept(true);
  std::vector<Reach> linked;
  for (const std::string& path : paths) {
    for (const Reach& reach : Reach::through_links(store_, path)) linked.push_back(reach);
  }
  const std::function<void(size_t)> change_within = [&](size_t i) {
    if (i == linked.size()) return change();
    withhold_in(linked[i], {""}, extent, [&] { change_within(i + 1); });
  };
  try {
    if (!withhold_in(known->reach(), paths, extent, [&] { change_within(0); })) {
      for (const std::string& path : paths) note_change(path, extent);
      return;
    }
  } catch (...) {
    // The next refresh brings back whatever is there.
    for (const std::string& path : paths) note_change(path, std::max(extent, Extent::node));
    throw;
  }
  const std::lock_guard lock(mutex_);
  if (extent == Extent::all_below) withdrawn_.insert(paths.begin(), paths.end());
}

void ConsolidatedMetadata::refresh_if_listed(const std::string& path) {
  if (is_listed(kept(true)->reach(), path)) refresh(Scope::commit);
}

bool ConsolidatedMetadata::clear_place(const std::vector<std::string>& paths) {
  bool was_listed = !withdraw_consolidated(kept()->reach(), paths, claims_).empty();
  const std::lock_guard lock(mutex_);
  for (const std::string& path : paths) was_listed = withdrawn_.erase(path) > 0 || was_listed;
  return was_listed;
}

void ConsolidatedMetadata::forget() {
  const std::lock_guard lock(mutex_);
  read_.reset();
}

void ConsolidatedMetadata::note_change(const std::string& path, Extent extent) {
  const std::lock_guard lock(mutex_);
  Extent& noted = changed_.try_emplace(path, NodeChange{extent}).first->second.extent;
  noted = std::max(noted, extent);
}

void ConsolidatedMetadata::refresh(Scope scope) {
  // So that a flush does not return while another thread is still storing its changes.
  const KeyLock one_refresh = lock_refreshes();
  if (scope == Scope::all || holders_ == 0) refresh_with({}, {}, scope);
}

bool ConsolidatedMetadata::refresh_with(ChangedNodes changed, const Amend& amend, Scope scope,
                                        const Claim* claim) {
  ChangedNodes noted;
  {
    const std::lock_guard lock(mutex_);
    noted.swap(changed_);
  }
  // What was not stored is noted again for the next try, without allocating.
  const ScopeExit note_again([&] {
    const std::lock_guard lock(mutex_);
    changed_.merge(noted);
    for (const auto& [path, change] : noted)
      changed_[path].extent = std::max(changed_[path].extent, change.extent);
  });
  for (const auto& [path, change] : noted) {
    NodeChange& both = changed.try_emplace(path, change).first->second;
    both = {std::max(both.extent, change.extent)};
  }
  if (changed.empty()) return false;
  std::optional<Error> refusal;
  const bool root_has_copy = refresh_consolidated(kept()->reach(), changed, claims_, amend,
                                                  scope == Scope::commit ? &refusal : nullptr, claim);
  if (!refusal) noted.clear();
  return root_has_copy;
}

std::shared_ptr<const Json> ConsolidatedMetadata::read_attributes(const std::string& group) {
  if (auto attributes = kept()->attributes_if_unchanged(group)) return attributes;
  auto record = Catalog(store_).find_declared(group);
  return record ? std::make_shared<const Json>(std::move(record->attributes)) : nullptr;
}

bool ConsolidatedMetadata::has_only_lengths(const ChangedNodes& nodes) {
  const std::lock_guard lock(mutex_);
  return changed_.empty() && !nodes.empty() && std::all_of(nodes.begin(), nodes.end(), [](const auto& node) {
           return node.second.length.has_value();
         });
}

void ConsolidatedMetadata::publish(ChangedNodes nodes, const Amend& amend,
                                   const std::function<void(ChangedNodes&)>& change, const Claim* claim) {
  const KeyLock one_refresh = lock_refreshes();
  if (change) change(nodes);
  if (holders_ > 0) {
    for (const auto& [path, node] : nodes) note_change(path, node.extent);
    return;
  }
  if (has_only_lengths(nodes) && kept()->store_lengths(nodes, claims_, claim)) return;
  if (refresh_with(std::move(nodes), amend, Scope::commit, claim) || settings_.consolidated == false) return;
  if (store_.traits().can_list && Catalog(store_).find_declared("")) consolidate(store_, "", claims_, amend);
}

void ConsolidatedMetadata::publish_together(FunctionRef<void()> commits) {
  {
    ++holders_;
    const ScopeExit let_go([&] { --holders_; });
    commits();
  }
  publish({}, {});
}

}  // namespace zarr::core
