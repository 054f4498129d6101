// What a ChunkIO keeps between calls.
#pragma once

#include "chunks/chunk_io.h"
#include "chunks/internal/background.h"
#include "chunks/internal/cache_pool.h"
#include "chunks/internal/read_ahead.h"
#include "chunks/internal/write_buffer.h"

namespace zarr::core {

// Unasked, a store keeps at most 64 MiB: this, and its metadata. Once it gathers steps, those get most of it.
constexpr size_t default_cache_bytes = size_t{56} << 20;

// Of one array.
struct WriteHistory {
  std::atomic<uint64_t> count{0};
  std::atomic<bool> shared_writes_may_wait{false};
  std::vector<Box> boxes;  // under the state's mutex
};

struct ChunkIO::State {
  State(const Store& store, const Settings& settings)
      : cache(settings.cache_bytes.value_or(default_cache_bytes)),
        write_buffer(settings.write_buffer_bytes),
        background(store.traits().any_thread ? settings.background_bytes : 0) {}

  // The result lives as long as the state.
  WriteHistory& history_of(const std::string& path) {
    const std::lock_guard lock(mutex);
    return histories[path];
  }

  void note_written(const ArraySnapshot& array, FunctionRef<std::optional<Box>()> written) {
    if (!array.growing_axis || !array.layout->cannot_store_fill()) return;
    std::optional<Box> box = written();
    const std::lock_guard lock(mutex);
    if (box) histories[array.path].boxes.push_back(std::move(*box));
  }

  ChunkCache cache;
  PooledCache pooled_cache{cache};
  ReadHabits habits;
  ReadAhead read_ahead{cache};
  WriteBuffer write_buffer;
  Background background;
  Mutex mutex;
  std::map<std::string, WriteHistory> histories;
  std::map<std::string, std::pair<Stamp, Range>> whole_steps;  // by key
};

}  // namespace zarr::core
