#include "copy/computed_chunk.h"

#include "store/buffer_value.h"

namespace zarr::core {
namespace {

// Once `held_` has the bytes, it never changes.
class ComputedValue final : public Value {
 public:
  ComputedValue(size_t bytes, std::function<void(MutableBytes)> compute)
      : bytes_(bytes), compute_(std::move(compute)) {}

  uint64_t size() const override { return bytes_; }

 private:
  void read_sorted(std::span<const Request> requests) override {
    const MutableBytes first = requests[0].into;
    const bool is_aligned = reinterpret_cast<uintptr_t>(first.data()) % alignof(double) == 0;
    if (requests.size() == 1 && first.size() == bytes_ && is_aligned) return compute_(first);
    std::unique_lock lock(mutex_, std::defer_lock);
    {
      // The holder may give up its turn to compute, and must be able to get one again.
      const Waiting waiting;
      lock.lock();
    }
    if (held_.size() == 0) {
      Buffer computed = Buffer::exactly(bytes_);
      compute_(computed.span());
      held_ = std::move(computed);
    }
    for (const Request& request : requests) serve_overlap(request, 0, held_.span());
  }

  const size_t bytes_;
  const std::function<void(MutableBytes)> compute_;
  std::mutex mutex_;
  Buffer held_;
};

}  // namespace

std::unique_ptr<Value> open_computed_chunk(size_t bytes, std::function<void(MutableBytes)> compute) {
  return std::make_unique<ComputedValue>(bytes, std::move(compute));
}

std::unique_ptr<Value> open_chunk_of_strings(const Layout& layout, const Shape& index, MutableBytes cells) {
  const Shape shape = layout.grid.chunk_shape(index);
  Team alone(1);
  Encoded encoded;
  layout.chain().write({shape, shape, Selection::whole(shape, sizeof(StringCell)), {cells.data()}}, nullptr,
                       encoded, {.team = alone, .max_chunk_bytes = SIZE_MAX, .store_fill_chunks = true});
  const auto bytes = std::make_shared<Buffer>(join_pieces(encoded.pieces));
  return std::make_unique<BufferValue>(bytes, bytes->span());
}

}  // namespace zarr::core
