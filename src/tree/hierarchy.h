// An open store with what its nodes share: settings, the cache, and what is left to flush.
#pragma once

#include <atomic>

#include "base/key.h"
#include "base/settings.h"
#include "chunks/internal/background.h"
#include "chunks/internal/cache.h"
#include "chunks/internal/write_buffer.h"
#include "index/box.h"
#include "tree/consolidation.h"

namespace zarr::core {

class Hierarchy {
 public:
  Hierarchy(std::shared_ptr<Store> store, const Settings& settings)
      : store_(std::move(store)),
        settings_(settings),
        cache_(settings.cache_bytes),
        write_buffer_(settings.write_buffer_bytes),
        background_(has_background() ? settings.background_bytes : 0) {}

  Store& store() const { return *store_; }
  const Settings& settings() const { return settings_; }
  ChunkCache& cache() { return cache_; }
  WriteBuffer& write_buffer() { return write_buffer_; }
  Background& background() { return background_; }
  bool has_background() const { return settings_.background_bytes > 0 && store_->traits().any_thread; }
  bool delays_writes() const { return settings_.write_buffer_bytes > 0 || has_background(); }

  // For tasks that each move about `task_bytes` to or from the store.
  size_t lanes(size_t task_bytes) const;
  Team make_team(size_t task_bytes) const;
  // Runs task(0) ... task(count - 1), each a few small requests: in parallel if the store
  // and the tasks can run on any thread.
  void for_each_node(size_t count, FunctionRef<void(size_t)> task, bool any_thread = true) const;

  // For finding nodes, and for listing them.
  Catalog catalog() { return Catalog(*store_, snapshot(), settings_.threads); }
  Catalog catalog_for_listing();
  bool uses_consolidated() { return snapshot() != nullptr; }
  void forget_consolidated();

  // One process looks after a dataset's metadata, so from its opening on, that needs no locks.
  void allow_unguarded_metadata() { metadata_guard_ = Guard::if_available; }
  Guard metadata_guard() const { return metadata_guard_; }

  void note_change(const std::string& path, Extent extent = Extent::node);
  // For a raw key, which may be a node's document.
  void note_changed_key(std::string_view key);
  void refresh_consolidated();

  // Runs change(nodes), which stores the documents of these nodes, and shows the result in the
  // consolidated metadata: all of it or nothing. Gives the root such metadata if it has none.
  void publish(ChangedNodes nodes, const Amend& amend, const std::function<void(ChangedNodes&)>& change = {});

  // Makes `handle` the one that appends to a node, and returns whether it already was.
  bool keeps_turn(const std::string& path, const void* handle);

  // Notes whether writes to an array may be waiting that are not those of a chunk's owner. Returns the old
  // mark.
  bool mark_unowned_writes(const std::string& path, bool are_pending);

  // Counts the writes to arrays that are named after their one dimension, whose labels datasets keep.
  void note_label_write() { ++label_writes_; }
  uint64_t label_writes() const { return label_writes_; }

  // What was written since the last commit, of arrays whose codecs cannot store the fill value.
  void note_written_box(const std::string& path, Box box);
  std::vector<Box> written_boxes(const std::string& path);
  void forget_written_boxes(const std::string& path);

  // Has each flush() run `job`, until `owner` gives another or an empty one.
  void defer(const void* owner, std::function<void()> job);

  // Waits for the background, and stores what the write buffer holds within `folder`.
  void flush_chunks(std::string_view folder);
  void flush();

  // Counts the store's handle and those of its nodes, since the last to close flushes.
  void add_handle() { ++handles_; }
  bool drop_handle_was_last() { return --handles_ == 0; }

 private:
  std::shared_ptr<const Documents> snapshot();
  std::shared_ptr<const Documents> load_snapshot();
  KeyLock lock_consolidated() const { return store_->lock("/consolidated"); }
  bool refresh_with(ChangedNodes changed, const Amend& amend);
  void run_deferred();

  std::shared_ptr<Store> store_;
  Settings settings_;
  ChunkCache cache_;
  WriteBuffer write_buffer_;
  Background background_;
  std::atomic<size_t> handles_{0};
  std::atomic<uint64_t> label_writes_{0};
  std::atomic<Guard> metadata_guard_{Guard::required};

  Mutex mutex_;
  std::optional<std::shared_ptr<const Documents>> snapshot_;  // empty until it is looked for
  ChangedNodes changed_;
  std::map<std::string, const void*> appenders_;
  std::map<std::string, bool> unowned_writes_;
  std::map<std::string, std::vector<Box>> written_boxes_;

  std::map<const void*, std::function<void()>> deferred_;
};

}  // namespace zarr::core
