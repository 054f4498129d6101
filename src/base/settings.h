// The options of a store.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace zarr::core {

using OptionList = std::vector<std::pair<std::string, std::string>>;

struct Settings {
  size_t threads = 1;
  size_t cache_bytes = 0;
  size_t write_buffer_bytes = 0;
  size_t background_bytes = 0;
  size_t max_chunk_bytes = size_t{4} << 30;
  bool fsync = false;
  bool store_fill_chunks = false;
  bool missing_chunks_fail = false;
  bool sole_writer = false;
  std::optional<bool> consolidated = {};  // empty: decide by the store

  // The defaults, then ZARR_OPTIONS, then `options`.
  static Settings resolve(const OptionList& options);

  // Throws Kind::invalid_argument for an unknown key or a bad value.
  void set(std::string_view key, std::string_view value);
};

}  // namespace zarr::core
