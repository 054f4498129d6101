// A custom store over a map, which counts what the library asks of it.
#pragma once

#include <atomic>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>

#include "support/api.h"

namespace test {

class MapBackend {
 public:
  struct Features {
    bool ranges = true;
    bool list = true;
    bool lock = true;
    int32_t concurrency = 1;
  };

  explicit MapBackend(Features features) {
    ok(zarr_backend_new("map", this, nullptr, backend_.out()));
    ok(features.ranges ? zarr_backend_set_ranges(backend_, open, read, release)
                       : zarr_backend_set_get(backend_, get));
    ok(zarr_backend_set_write(backend_, put, erase));
    if (features.list) ok(zarr_backend_set_list(backend_, list));
    if (features.lock) ok(zarr_backend_set_lock(backend_, count_lock, count_lock));
    ok(zarr_backend_set_concurrency(backend_, features.concurrency));
  }
  MapBackend() : MapBackend(Features()) {}

  Store open_store(const char* mode = "a", const Options& options = {}) {
    Store store;
    ok(zarr_store_open_backend(backend_, mode, make_options(options), store.out()));
    return store;
  }

  const zarr_backend* handle() const { return backend_; }

  void reset_counts() {
    opens.clear();
    bytes_read = reads = puts = lock_calls = 0;
  }

  // A handle may look at its array's metadata again at any read.
  std::map<std::string, int> chunk_opens() const {
    auto chunks = opens;
    std::erase_if(chunks, [](const auto& open) { return is_metadata(open.first); });
    return chunks;
  }

  std::map<std::string, std::string> values;
  std::map<std::string, int> opens;
  std::atomic<size_t> bytes_read{0}, reads{0};  // of chunks
  std::atomic<size_t> puts{0}, lock_calls{0};
  // Runs before each request, and may fail it.
  std::function<zarr_status(const std::string& verb, const std::string& key)> hook = [](auto&, auto&) {
    return ZARR_OK;
  };

 private:
  using Opened = std::pair<std::string, std::string>;  // a key and its value

  static bool is_metadata(std::string_view key) {
    return key.ends_with("zarr.json") || key.ends_with(".zarray");
  }

  template <class Body>
  static zarr_status request(void* user, const char* verb, const char* key, zarr_call* call,
                             const Body& body) {
    auto& self = *static_cast<MapBackend*>(user);
    if (const zarr_status status = self.hook(verb, key); status != ZARR_OK) {
      zarr_call_set_message(call, "the cable is loose");
      return status;
    }
    const std::lock_guard lock(self.mutex_);
    return body(self);
  }

  static zarr_status open(void* user, const char* key, void** value, uint64_t* bytes, zarr_call* call) {
    return request(user, "open", key, call, [&](MapBackend& self) {
      ++self.opens[key];
      if (!self.values.contains(key)) return ZARR_NOT_FOUND;
      *value = new Opened(key, self.values[key]);
      *bytes = self.values[key].size();
      return ZARR_OK;
    });
  }

  static zarr_status read(void* user, void* value, uint64_t offset, void* buffer, size_t bytes, zarr_call*) {
    const auto& [key, content] = *static_cast<Opened*>(value);
    if (!is_metadata(key)) {
      static_cast<MapBackend*>(user)->bytes_read += bytes;
      ++static_cast<MapBackend*>(user)->reads;
    }
    return content.copy(static_cast<char*>(buffer), bytes, offset) == bytes ? ZARR_OK : ZARR_INTERNAL;
  }

  static void release(void*, void* value) { delete static_cast<Opened*>(value); }

  static zarr_status get(void* user, const char* key, zarr_call* call) {
    return request(user, "open", key, call, [&](MapBackend& self) -> zarr_status {
      ++self.opens[key];
      if (!self.values.contains(key)) return ZARR_NOT_FOUND;
      return zarr_call_append(call, self.values[key].data(), self.values[key].size());
    });
  }

  static zarr_status put(void* user, const char* key, const void* value, size_t bytes, zarr_call* call) {
    return request(user, "put", key, call, [&](MapBackend& self) {
      ++self.puts;
      self.values[key].assign(static_cast<const char*>(value), bytes);
      return ZARR_OK;
    });
  }

  static zarr_status erase(void* user, const char* key, zarr_call* call) {
    return request(user, "erase", key, call,
                   [&](MapBackend& self) { return self.values.erase(key) > 0 ? ZARR_OK : ZARR_NOT_FOUND; });
  }

  static zarr_status list(void* user, const char* prefix, zarr_call* call) {
    return request(user, "list", prefix, call, [&](MapBackend& self) {
      for (const auto& [key, value] : self.values) {
        if (key.starts_with(prefix)) zarr_call_add_key(call, key.c_str(), -1);
      }
      return ZARR_OK;
    });
  }

  static zarr_status count_lock(void* user, const char*, zarr_call*) {
    ++static_cast<MapBackend*>(user)->lock_calls;
    return ZARR_OK;
  }

  std::mutex mutex_;
  Owned<zarr_backend, zarr_backend_free> backend_;
};

}  // namespace test
