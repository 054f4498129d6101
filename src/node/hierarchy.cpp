#include "node/hierarchy.h"

#include <exception>

#include "base/key.h"

namespace zarr::core {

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

void Hierarchy::note_change(const std::string& path, bool deep) {
  const std::lock_guard lock(mutex_);
  changed_[path] |= deep;
}

void Hierarchy::note_changed_key(std::string_view key) {
  if (is_document_name(name_of(key)) && name_of(key) != v2_consolidated_document)
    note_change(std::string(parent_of(key)));
}

void Hierarchy::refresh_consolidated() {
  // So that a flush does not return while another thread is still storing its changes.
  const KeyLock one_refresh = store_->lock("/consolidated");
  ChangedNodes changed;
  {
    const std::lock_guard lock(mutex_);
    changed.swap(changed_);
  }
  try {
    core::refresh_consolidated(*store_, changed);
  } catch (...) {
    for (const auto& [path, deep] : changed) note_change(path, deep);  // for the next try
    throw;
  }
}

void Hierarchy::flush() {
  std::exception_ptr failure;
  try {
    refresh_consolidated();
  } catch (...) {
    failure = std::current_exception();  // which must not cost an archive its chunks
  }
  store_->flush();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace zarr::core
