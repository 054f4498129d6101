// An open store with what its nodes share: settings, the cache, and what is left to flush.
#pragma once

#include <atomic>

#include "base/settings.h"
#include "node/chunk_cache.h"
#include "node/consolidation.h"

namespace zarr::core {

class Hierarchy {
 public:
  Hierarchy(std::shared_ptr<Store> store, const Settings& settings)
      : store_(std::move(store)), settings_(settings), cache_(settings.cache_bytes) {}

  Store& store() const { return *store_; }
  const Settings& settings() const { return settings_; }
  ChunkCache& cache() { return cache_; }

  // For finding nodes, and for listing them.
  Catalog catalog() { return Catalog(*store_, snapshot()); }
  Catalog catalog_for_listing();
  bool uses_consolidated() { return snapshot() != nullptr; }
  void forget_consolidated();

  // `deep`: what lies below the node may have changed too.
  void note_change(const std::string& path, bool deep = false);
  // For a raw key, which may be a node's document.
  void note_changed_key(std::string_view key);
  void refresh_consolidated();
  void flush();

  // Counts the store's handle and those of its nodes, since the last to close flushes.
  void add_handle() { ++handles_; }
  bool drop_handle_was_last() { return --handles_ == 0; }

 private:
  std::shared_ptr<const Documents> snapshot();
  std::shared_ptr<const Documents> load_snapshot();

  std::shared_ptr<Store> store_;
  Settings settings_;
  ChunkCache cache_;
  std::atomic<size_t> handles_{0};

  Mutex mutex_;
  std::optional<std::shared_ptr<const Documents>> snapshot_;  // empty until it is looked for
  ChangedNodes changed_;
};

}  // namespace zarr::core
