// An open store, with what all its nodes share.
#pragma once

#include <atomic>

#include "chunks/chunk_io.h"
#include "tree/consolidated_metadata.h"

namespace zarr::core {

// Invariant: once flush() has returned, all that was written through it before is in the store.
class Hierarchy {
 public:
  Hierarchy(std::shared_ptr<Store> store, Settings settings)
      : store_(std::move(store)), settings_(std::move(settings)) {}

  Store& store() const { return *store_; }
  const Settings& settings() const { return settings_; }
  ChunkIO& chunks() { return chunks_; }
  ConsolidatedMetadata& consolidated() { return consolidated_; }
  Claims& claims() { return claims_; }

  // For finding nodes, and for listing them.
  Catalog catalog() { return Catalog(*store_, consolidated_.for_reading(), settings_.threads); }
  Catalog catalog_for_listing();

  // As in chunks/threads.h.
  void for_each_node(size_t count, FunctionRef<void(size_t)> task, bool any_thread = true) const {
    core::for_each_node(*store_, settings_.threads, count, task, any_thread);
  }

  void flush();

  // Counts the store's handle and those of its nodes, since the last to close flushes.
  void add_handle() { ++handles_; }
  bool drop_handle_was_last() { return --handles_ == 0; }

 private:
  const std::shared_ptr<Store> store_;
  const Settings settings_;
  Claims claims_;
  ChunkIO chunks_{*store_, settings_};
  ConsolidatedMetadata consolidated_{*store_, settings_, claims_};
  std::atomic<size_t> handles_{0};
};

}  // namespace zarr::core
