#include "tree/hierarchy.h"

#include "base/first_failure.h"

namespace zarr::core {

size_t Hierarchy::lanes(size_t task_bytes) const {
  constexpr size_t bytes_in_flight = size_t{256} << 20;
  return std::min(store_->traits().requests_in_flight, bytes_in_flight / std::max<size_t>(task_bytes, 1));
}

Team Hierarchy::make_team(size_t task_bytes) const {
  return store_->traits().any_thread ? Team(settings_.threads, lanes(task_bytes)) : Team(1);
}

void Hierarchy::for_each_node(size_t count, FunctionRef<void(size_t)> task, bool any_thread) const {
  if (any_thread && store_->traits().requests_in_flight > 0) return store_->for_each(count, task);
  Team(any_thread && store_->traits().any_thread ? settings_.threads : 1).for_each(count, task);
}

std::shared_ptr<const Documents> Hierarchy::load_snapshot() {
  const StoreTraits& traits = store_->traits();
  // A writer must see its own changes, and where documents are cheap to read they are the truth.
  if (traits.writable || settings_.consolidated == false) return nullptr;
  const bool worthwhile = settings_.consolidated == true || traits.requests_in_flight > 0 || !traits.can_list;
  const auto has = [&](std::string_view name) { return store_->contains(std::string(name)); };
  if (!worthwhile && (has(v3_document) || has(v2_group_document) || has(v2_array_document))) return nullptr;
  auto documents = read_consolidated(*store_);
  if (!documents && settings_.consolidated == true) {
    store_->fail(Kind::not_found, "",
                 "it has no consolidated metadata, which the option consolidated=true asks for");
  }
  return documents;
}

std::shared_ptr<const Documents> Hierarchy::snapshot() {
  {
    const std::lock_guard lock(mutex_);
    if (snapshot_) return *snapshot_;
  }
  auto documents = load_snapshot();
  const std::lock_guard lock(mutex_);
  snapshot_ = documents;
  return documents;
}

Catalog Hierarchy::catalog_for_listing() {
  if (store_->traits().can_list || !store_->traits().writable || settings_.consolidated == false)
    return catalog();
  refresh_consolidated();
  return Catalog(*store_, read_consolidated(*store_));
}

void Hierarchy::forget_consolidated() {
  const std::lock_guard lock(mutex_);
  snapshot_.reset();
}

void Hierarchy::note_change(const std::string& path, Extent extent) {
  const std::lock_guard lock(mutex_);
  Extent& noted = changed_.try_emplace(path, NodeChange{extent}).first->second.extent;
  noted = std::max(noted, extent);
}

void Hierarchy::note_changed_key(std::string_view key) {
  if (is_document_name(name_of(key)) && name_of(key) != v2_consolidated_document)
    note_change(std::string(parent_of(key)));
}

void Hierarchy::refresh_consolidated() {
  // So that a flush does not return while another thread is still storing its changes.
  const KeyLock one_refresh = lock_consolidated();
  refresh_with({}, {});
}

bool Hierarchy::refresh_with(ChangedNodes changed, const Amend& amend) {
  ChangedNodes noted;
  {
    const std::lock_guard lock(mutex_);
    noted.swap(changed_);
  }
  try {
    for (const auto& [path, change] : noted) {
      NodeChange& both = changed.try_emplace(path, change).first->second;
      both = {std::max(both.extent, change.extent)};
    }
    return core::refresh_consolidated(*store_, changed, metadata_guard(), amend);
  } catch (...) {
    // For the next try, and without allocating.
    const std::lock_guard lock(mutex_);
    changed_.merge(noted);
    for (const auto& [path, change] : noted)
      changed_[path].extent = std::max(changed_[path].extent, change.extent);
    throw;
  }
}

void Hierarchy::publish(ChangedNodes nodes, const Amend& amend,
                        const std::function<void(ChangedNodes&)>& change) {
  const KeyLock one_refresh = lock_consolidated();
  if (change) change(nodes);
  if (refresh_with(std::move(nodes), amend) || settings_.consolidated == false) return;
  if (store_->traits().can_list && Catalog(*store_).find_declared(""))
    consolidate(*store_, "", metadata_guard(), amend);
}

bool Hierarchy::keeps_turn(const std::string& path, const void* handle) {
  const std::lock_guard lock(mutex_);
  return std::exchange(appenders_[path], handle) == handle;
}

bool Hierarchy::mark_unowned_writes(const std::string& path, bool are_pending) {
  const std::lock_guard lock(mutex_);
  return std::exchange(unowned_writes_[path], are_pending);
}

void Hierarchy::note_written_box(const std::string& path, Box box) {
  const std::lock_guard lock(mutex_);
  written_boxes_[path].push_back(std::move(box));
}

std::vector<Box> Hierarchy::written_boxes(const std::string& path) {
  const std::lock_guard lock(mutex_);
  const auto found = written_boxes_.find(path);
  return found != written_boxes_.end() ? found->second : std::vector<Box>();
}

void Hierarchy::forget_written_boxes(const std::string& path) {
  const std::lock_guard lock(mutex_);
  written_boxes_.erase(path);
}

void Hierarchy::defer(const void* owner, std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  job ? void(deferred_[owner] = std::move(job)) : void(deferred_.erase(owner));
}

void Hierarchy::run_deferred() {
  std::unique_lock lock(mutex_);
  const auto jobs = deferred_;
  lock.unlock();
  FirstFailure failure;
  for (const auto& job : jobs) failure.attempt(job.second);
  failure.rethrow();
}

void Hierarchy::flush_chunks(std::string_view folder) {
  FirstFailure failure;
  failure.attempt([&] { background_.wait(); });
  failure.attempt([&] { write_buffer_.flush(*this, folder); });
  failure.rethrow();
}

void Hierarchy::flush() {
  FirstFailure failure;
  failure.attempt([&] { flush_chunks(""); });
  failure.attempt([&] { run_deferred(); });
  failure.attempt([&] { refresh_consolidated(); });
  failure.attempt([&] { store_->flush(); });
  failure.rethrow();
}

}  // namespace zarr::core
