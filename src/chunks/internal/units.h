// The cache holds units: stored chunks, inner chunks where those can be read alone, or slices of either.
#pragma once

#include "chunks/internal/cache.h"
#include "chunks/internal/chunk_work.h"

namespace zarr::core {

// The units of one stored chunk.
class Units {
 public:
  Units(const ArraySnapshot& array, const Shape& index, const Shape& unit_shape);

  // In the cache.
  std::string name_of(ShapeView unit) const;
  // Of all that the cache has of the key, in any layout.
  std::string_view name_prefix() const { return std::string_view(name_start_).substr(0, key.size() + 1); }
  // The last unit along an axis ends with the chunk.
  Shape shape_of(ShapeView unit) const { return grid.chunk_extent(unit, shape); }

  const std::string key;
  const Shape shape;  // of the stored chunk
  const Grid grid;

 private:
  std::string name_start_;
};

// One version of a stored chunk, from which units are decoded.
class UnitSource {
 public:
  // All arguments must outlive it. A remote store may fetch up to `fetched_bytes` with its first request.
  UnitSource(const ChunkWork& work, const Units& units, ChunkCache& cache, size_t fetched_bytes = 0);

  // Null if the chunk is absent.
  Value* value() const { return value_.get(); }
  const std::string& version() const { return version_; }
  // Whether a later read could tell, in time, that its units are out of date.
  bool can_be_checked() const { return work_.is_remote() || (value_ && !version_.empty()); }

  // Calls take(i, wanted[i] decoded) for each, on any thread of the team.
  using Take = FunctionRef<void(size_t, const std::shared_ptr<Cached>&)>;
  void decode(std::span<const Shape> wanted, Take take);

 private:
  std::shared_ptr<Cached> new_unit(ShapeView unit) const;
  std::shared_ptr<Cached> find_shard_index() const;
  bool decode_as_one_box(std::span<const Shape> wanted, const Context& context, Take take) const;

  const ChunkWork& work_;
  const Units& units_;
  ChunkCache& cache_;
  const Stamp stamp_;
  const Cached::Clock::time_point opened_at_ = Cached::Clock::now();
  std::unique_ptr<Value> value_;
  std::string version_;
};

// Tells whether units of one key are still what the store holds, and asks it at most once.
class VersionCheck {
 public:
  // Both arguments must outlive it.
  VersionCheck(const ChunkWork& work, const std::string& key) : work_(work), key_(key) {}

  bool passes(Cached& unit);

 private:
  const ChunkWork& work_;
  const std::string& key_;
  std::optional<std::string> found_;
  Cached::Clock::time_point asked_at_;
};

}  // namespace zarr::core
