// Moves one round's streams between the ranks, through a few small buffers.
#pragma once

#include "mpi/ranks.h"

namespace zarr::mpi {

// One end of the streams: the caller's buffer, or the assembly buffer.
class Terminal {
 public:
  virtual ~Terminal() = default;
  // Returns false if the elements cannot be had.
  virtual bool gather(Cursor& cursor, int64_t count, std::byte* message) noexcept = 0;
  virtual void scatter(Cursor& cursor, int64_t count, const std::byte* message) noexcept = 0;
};

class Exchange {
 public:
  // Messages in flight, each way.
  static constexpr size_t window = 4;

  // `room` holds 2 x window messages of `message_count` elements.
  Exchange(const Ranks& ranks, size_t element_bytes, int64_t message_count, std::byte* room)
      : ranks_(ranks), element_bytes_(element_bytes), message_count_(message_count), room_(room) {}

  // Returns false if some sender did not have its elements.
  bool run(std::span<const Stream> outgoing, Terminal& source, std::span<const Stream> incoming,
           Terminal& target) const;

 private:
  std::byte* slot(size_t number) const { return room_ + number * message_count_ * element_bytes_; }
  bool copy_own(const Stream& outgoing, Terminal& source, const Stream& incoming, Terminal& target) const;

  const Ranks& ranks_;
  size_t element_bytes_;
  int64_t message_count_;
  std::byte* room_;
};

}  // namespace zarr::mpi
