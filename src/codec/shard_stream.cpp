#include "codec/shard_stream.h"

namespace zarr::core {

void ShardStream::add(size_t number, std::unique_ptr<Batch> batch) {
  const std::lock_guard lock(mutex_);
  early_.emplace(number, std::move(batch));
  for (; const auto ready = early_.extract(next_); ++next_) write(*ready.mapped());
}

void ShardStream::write(const Batch& batch) {
  const uint64_t start = end_;
  std::vector<Bytes> pieces;
  for (const auto& [place, bytes] : batch.chunks) {
    Stored stored{end_, bytes.size()};
    while (twins_.has_twin(stored)) ++stored.offset;
    if (avoids_twins_) twins_.add(stored);
    add_gap(stored.offset - end_, pieces);
    pieces.push_back(bytes);
    enter(index_, place, stored);
    end_ = stored.end();
  }
  if (!pieces.empty()) sink_(start, pieces);
}

}  // namespace zarr::core
