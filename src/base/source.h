// Bytes that can be asked for in parts: a stored value, or what a codec decodes from one.
#pragma once

#include <optional>
#include <span>

#include "base/bytes.h"
#include "base/function_ref.h"
#include "base/memory/buffer.h"

namespace zarr::core {

struct Request {
  uint64_t offset;
  MutableBytes into;

  uint64_t end() const { return offset + into.size(); }
};

// What a reader will ask for first, so that a remote store can fetch it with the opening request.
struct FirstRead {
  enum class Part { whole, prefix, suffix };
  Part part = Part::whole;
  uint64_t bytes = 0;
  // Otherwise a store may fetch more than a short prefix, and only the start of a large whole.
  bool exact = false;
};

constexpr FirstRead size_only{FirstRead::Part::prefix, 0, true};

// The request_cost() of a source that lies across a network.
constexpr size_t round_trip_bytes = 256 << 10;

class Source {
 public:
  virtual ~Source() = default;

  virtual uint64_t size() const = 0;

  // False if a part costs as much as the whole. Then use whole().
  virtual bool has_parts() const { return true; }

  // How many bytes could be read in the time that one more request takes.
  virtual size_t request_cost() const { return 8 << 10; }

  // A request costs as much as all the aligned blocks of this size that it touches.
  virtual size_t block_bytes() const { return 1; }

  // Serves all requests at once, so that they can be merged or overlapped. They may come in any
  // order, and are left sorted. If has_parts(), any number of threads may call this.
  void read(std::span<Request> requests);
  void read(uint64_t offset, MutableBytes into);

  // All bytes, valid while the source lives. Not thread-safe.
  virtual Bytes whole();

 protected:
  // The requests are within size(), and sorted by offset. They may overlap.
  virtual void read_sorted(std::span<const Request> requests) = 0;

 private:
  std::optional<Buffer> whole_;
};

// Serves sorted requests with few calls of `read_range`, by reading through gaps up to `gap` bytes.
void read_merged(std::span<const Request> requests, size_t gap,
                 FunctionRef<void(uint64_t, MutableBytes)> read_range);

// Copies what `request` wants of `bytes`, which lie at `offset`.
void serve_overlap(const Request& request, uint64_t offset, Bytes bytes);

class MemorySource final : public Source {
 public:
  explicit MemorySource(Bytes bytes) : bytes_(bytes) {}

  uint64_t size() const override { return bytes_.size(); }
  bool has_parts() const override { return false; }
  Bytes whole() override { return bytes_; }

 private:
  void read_sorted(std::span<const Request> requests) override;

  Bytes bytes_;
};

// A range of another source, which must have parts.
class SliceSource final : public Source {
 public:
  SliceSource(Source& outer, uint64_t offset, uint64_t size) : outer_(outer), offset_(offset), size_(size) {}

  uint64_t size() const override { return size_; }
  size_t request_cost() const override { return outer_.request_cost(); }

 private:
  void read_sorted(std::span<const Request> requests) override;

  Source& outer_;
  uint64_t offset_;
  uint64_t size_;
};

}  // namespace zarr::core
